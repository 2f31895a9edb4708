#include "agent/store/index.hpp"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/scratch.hpp"

namespace redtag {
namespace {

TEST(Index, AgreesWithAMapThroughRisingAndScatteredCommits) {
  const testing::Scratch scratch;
  Database database(scratch / "data.mdb");
  std::mt19937_64 random(1);
  std::map<std::string, Sequence> model;
  std::uint64_t rising = 0;
  std::uint64_t most_recent = 0;

  for (int commit = 0; commit < 60; ++commit) {
    Tables tables(database, Tables::Access::write);
    Index index(tables, TableId::lines, TableId::recent_lines);
    for (std::uint64_t left = random() % 3 == 0 ? 2 : random() % 600; left > 0; --left) {
      rising += 5;
      const std::string key = key_of(Sequence{commit % 4 == 0 ? rising : random() % rising});
      const auto known = model.find(key);
      ASSERT_EQ(index.find(key),
                known == model.end() ? std::nullopt : std::optional(known->second));
      if (known == model.end()) {
        index.add(key, model[key] = Sequence{rising});
      } else {
        index.erase(key);
        model.erase(known);
      }
    }
    index.flush();
    ASSERT_EQ(index.size(), model.size());
    most_recent = std::max(most_recent, tables.rows(TableId::recent_lines));
    tables.commit();
  }

  Tables tables(database, Tables::Access::read);
  Index index(tables, TableId::lines, TableId::recent_lines);
  for (const auto& [key, sequence] : model) ASSERT_EQ(index.find(key), sequence);
  EXPECT_GT(most_recent, 0U);
  EXPECT_LT(most_recent, model.size() / 4);
}

}  // namespace
}  // namespace redtag
