#include "agent/pages/page_store.hpp"
#include "tests/scanner/site.hpp"

namespace redtag::testing {
namespace {

class PagesTest : public Site {
 protected:
  // Returns the verdict.
  Json scan(std::string_view image, const std::string& record, int status = 0) const {
    return station.row({"submit", "--page", write("page.png", image), "-"}, record, status);
  }
  bool kept(std::string_view image) const { return pages.open({sha256({image})}).has_value(); }
  void ack(std::string_view image) const { pages.mark_acked({sha256({image})}); }

  PageStore pages{station.data()};
};

TEST_F(PagesTest, QuarantinedAndHeldRecordsKeepTheirImageThroughEitherDoor) {
  for (const std::string door : {"alone", "agent"}) {
    if (door == "agent") station.start();
    scan(door + " good", card(1));
    const std::string key = scan(door + " bad", bad_card(2))["quarantine_key"].text();
    halt();
    scan(door + " held", card(3), 3);
    resume();
    EXPECT_FALSE(kept(door + " good"));
    EXPECT_TRUE(kept(door + " held"));
    station.row({"show", key, "--page", at("back.png")});
    EXPECT_EQ(text("back.png"), door + " bad");
  }
  EXPECT_EQ(station.count("pages_waiting"), 4U);
  for (const auto& entry : std::filesystem::directory_iterator(station.data())) {
    EXPECT_NE(entry.path().extension(), ".tmp");
  }
}

TEST_F(PagesTest, WaitingPagesAreListedInOrder) {
  station.configure(R"({"pages": {"keep": "all"}})");
  for (const char* image : {"page 1", "page 2", "page 3"}) scan(image, card(1));
  const std::vector<StoredPage> first = pages.waiting(2);
  ASSERT_EQ(first.size(), 2U);
  EXPECT_LT(first[0].hash, first[1].hash);
  EXPECT_EQ(first[0].bytes, 6U);
  EXPECT_EQ(pages.waiting(2, first[1].hash).size(), 1U);
}

TEST_F(PagesTest, AnImageIsFreedOnlyWhenTheHubHasItAndNoEntryIsOpen) {
  scan("open", bad_card(1));
  for (const char* image : {"closed", "closed, not acked"}) {
    station.row({"dismiss", scan(image, bad_card(2))["quarantine_key"].text(), "--reason", "x"});
  }
  ack("open");
  ack("closed");
  halt();
  scan("held", bad_card(3), 3);
  ack("held");
  station.start();
  linger();
  EXPECT_TRUE(kept("held"));
  resume();
  station.stop(SIGTERM);

  station.start();
  EXPECT_TRUE(eventually([&] { return !kept("closed"); }));
  EXPECT_TRUE(kept("open") && kept("held") && kept("closed, not acked"));
}

TEST_F(PagesTest, ADamagedImageIsNotHandedOut) {
  const std::string key = scan("page", bad_card(1))["quarantine_key"].text();
  write("data/pages/waiting/" + PageHash{sha256({"page"})}.hex(), "pagE");
  EXPECT_THAT(station.run({"show", key, "--page", at("back.png")}).err, HasSubstr("damaged"));
  EXPECT_FALSE(has("back.png"));
}

}  // namespace
}  // namespace redtag::testing
