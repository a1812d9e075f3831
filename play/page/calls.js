// The server's calls. Each throws an Error that is worded for the player.

async function post(name, type, body) {
  let response;
  try {
    response = await fetch(`api/${name}`, { method: "POST", headers: { "Content-Type": type }, body });
  } catch {
    throw new Error("The server does not answer. Is “kifumill play” still running?");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const call = (name, request = {}) => post(name, "application/json", JSON.stringify(request));

export async function openSgf(file) {
  try {
    if (file.size > 4 << 20) throw new Error("the file is over the limit of 4 MB");
    return await post("open", "application/x-go-sgf", file);
  } catch (error) {
    throw new Error(`${file.name}: ${error.message}`);
  }
}

export async function saveSgf(game) {
  const { sgf } = await call("save", { game });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([sgf], { type: "application/x-go-sgf" }));
  link.download = `kifumill-${new Date().toISOString().slice(0, 10)}.sgf`;
  link.click();
  URL.revokeObjectURL(link.href);
}
