#pragma once

#include "gather/ledger/ledger.h"

// meta.txt: Minigo's list of the gathered files. It follows the ledger, by appending.

namespace kifumill::gather {

// The games that meta.txt names, relative to data/selfplay. Its lines may be relative or absolute,
// from any machine, and as any editor saves them. Lines that name no record file are passed over.
std::vector<std::string> ReadGatheredList(const store::RunDirectory& run, FileSystem& fs);

// If meta.txt is not as the ledger left it, takes it in again. The games that it names are
// finished, as are the chunks beside it; finished games that it lacks go back to committed.
void AdoptGatheredList(const store::RunDirectory& run, Ledger& ledger, FileSystem& fs);

// Appends a line for each game, durably, and returns the file's new size.
int64_t AppendToGatheredList(const store::RunDirectory& run, std::span<const GameRow> games,
                             FileSystem& fs);

}  // namespace kifumill::gather
