#include "tests/cli/expectations.hpp"

namespace redtag::testing {
namespace {

TEST(BadInput, IsQuarantinedByteForByte) {
  const StationProgram station;
  const std::vector<std::string> payloads{R"({"a":)",
                                          "{\"a\": \"\xff\xfe\"}",
                                          std::string("{\"a\":\0 1}", 9),
                                          R"({"ata_chapter": 024})",
                                          R"({"a": 1, "a": 2})",
                                          R"({"a": 1e999})",
                                          R"({"a": 123456789012345678901234567890})",
                                          R"({"\u0000": "\\u0000"})",
                                          std::string(65, '[') + std::string(65, ']')};
  std::string lines = "\xEF\xBB\xBF";
  for (const std::string& payload : payloads) lines += "  " + payload + "\r\n\r\n";
  const auto verdicts = station.rows({"submit", "-"}, lines);
  ASSERT_EQ(verdicts.size(), payloads.size());
  for (std::size_t index = 0; index < payloads.size(); ++index) {
    EXPECT_EQ(verdicts[index]["line"].number(), 2 * index + 1);
    EXPECT_EQ(station.run({"show", "--raw", verdicts[index]["quarantine_key"].text()}).out,
              payloads[index]);
  }
}

TEST(BadInput, ARecordOverTheLimitIsRefusedAndTheRestAreTaken) {
  const StationProgram station(R"({"halt": {"window": 10, "threshold": 0.1}})");
  const std::string largest = '"' + std::string((1U << 20U) - 2, '\1') + '"';
  const std::string over = largest + "x";
  const Finished finished =
      station.run({"submit", "--json", "-"}, over + "\n" + card(1) + "\n" + largest);
  EXPECT_TRUE(ends_with(finished, 1, "line 1 is refused"));
  const auto verdicts = rows_of(finished.out);
  ASSERT_EQ(verdicts.size(), 3U);
  EXPECT_EQ(verdicts[0]["verdict"].text(), "refused");
  EXPECT_EQ(verdicts[1]["verdict"].text(), "accepted");
  EXPECT_TRUE(station.run({"show", "--raw", verdicts[2]["quarantine_key"].text()}).out == largest);

  EXPECT_EQ(station.run({"gate"}).status, 3);
  EXPECT_EQ(station.count("received"), 2U);
  const std::string journal = run({"zstd", "-d"}, station.run({"export"}).out).out;
  EXPECT_TRUE(mentions(journal, fmt::format(R"("length":1048577,"sha256":"{}")",
                                            Hash<struct Over>{sha256({over})}.hex())));
}

TEST(BadInput, TheUsualMixUpsGiveTheRightRecords) {
  const StationProgram station;
  const auto in_json_file = station.rows({"submit", station.folder().write("a.JSON", cards(1, 3))});
  EXPECT_EQ(in_json_file.size(), 3U);
  station.row({"submit", "-"}, run({"jq", "."}, card(4)).out);
  station.rows({"submit", "--format", "json", "-"}, "[" + card(5) + ",\n" + card(6) + "]");
  EXPECT_EQ(station.count("accepted"), 6U);
  EXPECT_EQ(station.rows({"ledger"}).size(), 6U);
}

TEST(BadInput, AFileThatCannotBeReadDoesNotStopTheOthers) {
  const StationProgram station;
  EXPECT_TRUE(
      ends_with(station.run({"submit", "absent.jsonl", station.folder().path(), "-"}, card(1)), 1,
                "absent.jsonl"));
  EXPECT_EQ(station.count("accepted"), 1U);
}

TEST(BadInput, ScannedTextNeverCommandsTheTerminal) {
  const StationProgram station;
  const std::string hostile = R"({"\u001b[2J": 1, "part_number": "\u009b\u202e"})"
                              "\n\x1b]0;x\x07\n";
  const std::string good = card(1, 24,
                                R"(\u001b[2J)"
                                "\xc2\x9b");
  std::string printed = station.run({"check", "-"}, hostile).out;
  printed += station.run({"submit", "--job", "\x1b[1m", "-"}, hostile + good).out;
  for (const Json& entry : station.rows({"list"}))
    printed += station.run({"show", entry["quarantine_key"].text()}).out;
  station.run({"halt", "--reason", "\x1b[2J", "--by", "\x1b[2J"});
  for (const Arguments& command :
       {Arguments{"list"}, {"list", "--group"}, {"ledger"}, {"status"}, {"show", "\x1b"}}) {
    const Finished finished = station.run(command);
    printed += finished.out + finished.err;
  }
  EXPECT_TRUE(mentions(printed, "\\x1b[2J"));
  for (const std::string_view control : {"\x1b", "\x07", "\xc2\x9b", "\xe2\x80\xae"})
    EXPECT_FALSE(mentions(printed, control));
}

TEST(BadInput, NamesThatAreNotUtf8LeaveAStoreThatVerifies) {
  const StationProgram station;
  station.row({"submit", "--job", "caf\xe9", station.folder().write("caf\xe9.jsonl", bad_card(1))});
  station.row({"halt", "--by", "Jos\xe9", "--reason", "\xff"});
  EXPECT_EQ(station.row({"list", "--job", "caf\xe9"})["job"].text(), "caf\\xe9");
  EXPECT_TRUE(station.row({"verify"})["ok"].flag_or());
}

TEST(BadConfiguration, NamesTheFileAndTheKey) {
  const StationProgram station;
  station.folder().write("rules.json", R"({"properties": {"a": {"maxlength": 3}}})");
  for (const auto& [config, complaint] : std::vector<std::pair<std::string, std::string>>{
           {R"({"halt": {"treshold": 1}})", "redtag.json: halt.treshold is not a known key"},
           {R"({"halt": {"threshold": 2}})", "redtag.json: halt.threshold must be from 0 to 1"},
           {R"({"halt": {"window": 0}})", "halt.window"},
           {R"({"poison_limit": "5"})", "poison_limit must be a whole number"},
           {R"({"station_id": "a/#"})", "station_id"},
           {R"({"mqtt": {"url": "tcp://hub.example:1883"}})", "mqtt.url"},
           {R"({"rules": "rules.json"})", "maxlength"},
           {R"({"rules": "absent.json"})", "absent.json"},
           {"{\n,", "redtag.json: not valid JSON at line 2"}}) {
    station.configure(config);
    EXPECT_TRUE(ends_with(station.run({"submit", "-"}, card(1)), 2, complaint));
  }
  EXPECT_FALSE(exists(station.data()));
  station.configure("\xEF\xBB\xBF{\r\n\"poison_limit\": 2\r\n}\r\n");
  EXPECT_EQ(station.run({"submit", "-"}, card(1)).status, 0);
}

TEST(Check, JudgesAndStoresNothing) {
  const StationProgram station;
  const auto rows = station.rows({"check", "-"}, cards(1, 4, 4), 1);
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_TRUE(rows[0]["valid"].flag_or());
  EXPECT_EQ(rows[3]["error_locations"].texts(), std::vector<std::string>{"ata_chapter"});
  const Json summary = station.row({"check", "--summary", "-"}, cards(1, 100, 4), 1);
  EXPECT_EQ(summary["violation_rate"].real(), 0.25);
  EXPECT_EQ(summary["halts_at_line"].number(), 84U);
  EXPECT_EQ(
      station.run({"check", "--rules", station.folder().write("any.json", "{}"), "-"}, bad_card(1))
          .status,
      0);
  EXPECT_TRUE(ends_with(station.run({"gate"}), 1, "no store"));
  EXPECT_EQ(station.count("received"), 0U);
  EXPECT_FALSE(exists(station.data()));
}

}  // namespace
}  // namespace redtag::testing
