#include <archive.h>
#include <archive_entry.h>

#include "import/import.h"
#include "import/inputs.h"
#include "preprocessing/record_reader.h"
#include "tests/support/testing.h"

namespace kifumill::importer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Member {
  std::string name;
  std::string text;
  int times = 1;
};

// The extension chooses the form. A lone member without a name is only compressed.
void WriteArchive(const Path& path, const std::vector<Member>& members) {
  archive* writer = archive_write_new();
  if (members[0].name.empty()) {
    archive_write_set_format_raw(writer);
  } else {
    path.extension() == ".zip" ? archive_write_set_format_zip(writer)
                               : archive_write_set_format_gnutar(writer);
  }
  if (path.extension() == ".gz") archive_write_add_filter_gzip(writer);
  if (path.extension() == ".bz2") archive_write_add_filter_bzip2(writer);
  if (path.extension() == ".xz") archive_write_add_filter_xz(writer);
  if (path.extension() == ".zst") archive_write_add_filter_zstd(writer);
  ASSERT_EQ(archive_write_open_filename(writer, path.c_str()), ARCHIVE_OK);
  for (const auto& [name, text, times] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(text) * times);
    archive_write_header(writer, entry);
    for (int i = 0; i < times; ++i) archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  ASSERT_EQ(archive_write_free(writer), ARCHIVE_OK);
}

// Games `first` to `last`, each of its own two moves and with a comment that fills a piece sooner.
std::string Games(int first, int last) {
  std::string sgf;
  for (int i = first; i <= last; ++i) {
    sgf += fmt::format("(;SZ[9]RE[B+R]C[{:1000}];B[{:c}a];W[{:c}{:c}])\n", i, 'a' + i % 9,
                       'a' + i / 9 % 9, 'b' + i / 81);
  }
  return sgf;
}

class Collections : public testing::Test {
 protected:
  ImportSummary Import(const std::string& input, const std::string& output,
                       ImportOptions options = {}) {
    options.output_dir = dir_ / output;
    options.on_skip = [&](const Error& error) { skips_.emplace_back(error.what()); };
    return ImportGames(FindInputs(std::vector<std::string>{dir_ / input}).files, options);
  }
  std::vector<preprocessing::Example> Imported(const std::string& output) const {
    std::vector<preprocessing::Example> all;
    for (const Path& file : test::FilesUnder(dir_ / output)) {
      std::ranges::move(preprocessing::ReadExamples(file), std::back_inserter(all));
    }
    return all;
  }

  test::TempDir dir_;
  std::vector<std::string> skips_;
};

TEST_F(Collections, EveryPackingAndAnyThreadsGiveTheSameRecords) {
  test::Write(dir_ / "all.sgf", Games(0, 299));
  EXPECT_EQ(Import("all.sgf", "plain").games, 300);
  const auto expected = Imported("plain");
  for (const std::string packing : {"gz", "bz2", "xz", "zst"}) {
    WriteArchive(dir_ / ("all.sgf." + packing), {{"", Games(0, 299)}});
    Import("all.sgf." + packing, packing, {.threads = 3});
    EXPECT_TRUE(preprocessing::ReadExamples(dir_ / packing / "all.tfrecord.zz") == expected)
        << packing;
  }
  for (const std::string packing : {"zip", "tar", "tar.gz", "tar.xz"}) {
    WriteArchive(dir_ / ("all." + packing), {{"./a/1.sgf", Games(0, 0)},
                                             {"README", "(;"},
                                             {"__MACOSX/._1.sgf", "x"},
                                             {"b/2.SGFS", Games(1, 299)}});
    EXPECT_EQ(Import("all." + packing, packing, {.threads = 2}).passed_over, 1);
    EXPECT_TRUE(preprocessing::ReadExamples(dir_ / packing / "all.tfrecord.zz") == expected)
        << packing;
  }
  EXPECT_THAT(skips_, IsEmpty());
}

TEST_F(Collections, ASkipNamesItsMemberGameAndLine) {
  WriteArchive(dir_ / "a.tar", {{"x/1.sgf", Games(0, 199) + "(;GM[1]?)" + Games(200, 200)},
                                {"2.sgf", "<html>"},
                                {"in.zip", "PK"},
                                {"3.sgf", "(;B[aa])"}});
  EXPECT_EQ(Import("a.tar", "out", {.threads = 2}).games, 201);
  EXPECT_THAT(skips_, ElementsAre(HasSubstr("a.tar: x/1.sgf: game 201: line 201: "),
                                  HasSubstr("a.tar: 2.sgf: it is a web page, not SGF"),
                                  HasSubstr("a.tar: in.zip: an archive within an archive"),
                                  HasSubstr("a.tar: 3.sgf: the game has no result")));
}

TEST_F(Collections, DamageIsReportedAndASoundCopyAddsOnlyTheRest) {
  for (const std::string name :
       {"a.sgf.gz", "a.sgf.xz", "a.sgf.bz2", "a.tar.gz", "a.tar", "a.zip"}) {
    WriteArchive(dir_ / name, {{name.starts_with("a.sgf") ? "" : "a.sgf", Games(0, 599)}});
    const std::string sound = test::Read(dir_ / name);
    test::Write(dir_ / name, sound.substr(0, sound.size() * 2 / 3));
    skips_.clear();
    EXPECT_LT(Import(name, "out-" + name).games, 600) << name;
    EXPECT_THAT(skips_, testing::Contains(HasSubstr("cannot be read any further"))) << name;
    test::Write(dir_ / name, sound);
    EXPECT_EQ(Import(name, "out-" + name).games, 600);
    EXPECT_EQ(Imported("out-" + name).size(), 1200) << name;
  }
}

TEST_F(Collections, AWrongGzipChecksumIsNoticed) {
  for (const std::string name : {"a.sgf.gz", "a.tar.gz"}) {
    WriteArchive(dir_ / name, {{name == "a.sgf.gz" ? "" : "a.sgf", Games(0, 99)}});
    std::string bytes = test::Read(dir_ / name);
    bytes[bytes.size() - 6] ^= 1;
    test::Write(dir_ / name, bytes);
    skips_.clear();
    Import(name, "out");
    EXPECT_THAT(skips_, testing::Contains(HasSubstr("its gzip stream is damaged"))) << name;
  }
}

TEST_F(Collections, NestedAndExplosiveArchivesAreRefused) {
  const std::string blanks(1 << 20, ' ');
  WriteArchive(dir_ / "inner.gz", {{"", Games(0, 0)}});
  WriteArchive(dir_ / "a.sgf.gz", {{"", test::Read(dir_ / "inner.gz")}});
  WriteArchive(dir_ / "b.sgf.zst", {{"", blanks, 40}});
  WriteArchive(dir_ / "c.tar.zst",
               {{"1.sgf", Games(0, 0)}, {"filler", blanks, 300}, {"2.sgf", Games(1, 1)}});
  WriteArchive(dir_ / "d.sgf.zst", {{"", std::string(1 << 20, '\0'), 300}});
  EXPECT_EQ(Import("", "out").games, 1);
  EXPECT_THAT(skips_, ElementsAre(HasSubstr("a.sgf.gz: it is compressed more than once"),
                                  HasSubstr("b.sgf.zst: no SGF game starts in the first"),
                                  HasSubstr("c.tar.zst: it unpacks to over 100 times its size"),
                                  HasSubstr("d.sgf.zst: it unpacks to over")));
}

TEST_F(Collections, ASecondImportAddsOnlyTheGamesThatTheFirstSkipped) {
  test::Write(dir_ / "a.sgf", Games(0, 9) + "(;SZ[9]RE[\xb0\xd7\xca\xa4];B[ee])");
  EXPECT_EQ(Import("a.sgf", "out").games, 10);
  EXPECT_THAT(skips_, ElementsAre(HasSubstr("--encoding")));
  EXPECT_EQ(Import("a.sgf", "out", {.encoding = "gbk"}).games, 11);
  EXPECT_EQ(Imported("out").size(), 21);
}

TEST_F(Collections, AStoppedImportKeepsItsGamesAndIsCarriedOn) {
  test::Write(dir_ / "a.sgf", Games(0, 299) + Games(0, 299));
  const std::stop_source stop;
  const ImportSummary part =
      Import("a.sgf", "out",
             {.stop = stop.get_token(), .on_progress = [&](auto&) { stop.request_stop(); }});
  EXPECT_EQ(part.files, 0);
  EXPECT_GT(part.examples, 0);
  EXPECT_EQ(Imported("out").size(), part.examples);
  EXPECT_EQ(Import("a.sgf", "out", {.threads = 2}).repeated_games, 300);
  EXPECT_EQ(Imported("out").size(), 1200);
}

TEST_F(Collections, RepeatsAreCountedAndDroppedOnlyIfAsked) {
  test::Write(dir_ / "in/clean/a.sgf", Games(0, 4));
  test::Write(dir_ / "in/full/b.sgf", Games(3, 5));
  EXPECT_EQ(Import("in", "kept").repeated_games, 2);
  EXPECT_EQ(Imported("kept").size(), 16);
  for (const int threads : {1, 3}) {
    const ImportSummary summary =
        Import("in", "dropped", {.drop_repeats = true, .threads = threads});
    EXPECT_TRUE(summary.games == 6 && summary.repeated_games == 2 && summary.skipped() == 0);
    EXPECT_EQ(Imported("dropped").size(), 12);
  }
}

TEST_F(Collections, JoinedTarFilesAreReadToTheEnd) {
  WriteArchive(dir_ / "a.tar.gz", {{"a.sgf", Games(0, 4)}});
  WriteArchive(dir_ / "b.tar.gz", {{"b.sgf", Games(5, 9)}});
  test::Write(dir_ / "both.tgz", test::Read(dir_ / "a.tar.gz") + test::Read(dir_ / "b.tar.gz"));
  EXPECT_EQ(Import("both.tgz", "out").games, 10);
  EXPECT_THAT(skips_, IsEmpty());
}

TEST_F(Collections, MixedSizesCanStillBeGathered) {
  const std::string large = "(;RE[B+R];B[dd])";
  WriteArchive(dir_ / "a.zip", {{"1.sgf", Games(0, 4)}, {"2.sgf", large}});
  EXPECT_EQ(Import("a.zip", "zip").files_written, 2);
  EXPECT_EQ(Import("a.zip", "zip", {.board_size = 9}).files_written, 0);
  test::Write(dir_ / "a.sgf", Games(0, 4) + large);
  EXPECT_EQ(Import("a.sgf", "sgf").files_written, 1);
  for (const int written : {1, 0})
    EXPECT_EQ(Import("a.sgf", "sgf", {.board_size = 9}).files_written, written);
}

TEST_F(Collections, AFailureToWriteEndsAllThreads) {
  test::Write(dir_ / "file", "");
  for (int i = 0; i < 6; ++i) test::Write(dir_ / fmt::format("in/{}.sgf", i), Games(0, 99));
  EXPECT_ERROR(Import("in", "file", {.threads = 3}), "a folder is needed");
}

}  // namespace
}  // namespace kifumill::importer
