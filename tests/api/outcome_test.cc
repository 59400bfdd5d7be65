#include "support/warehouse.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// A real catalog behind a connection that can lose a request or its reply.
class UnreliableCatalog final : public CatalogBackend {
 public:
  explicit UnreliableCatalog(std::shared_ptr<CatalogBackend> real) : real_(std::move(real)) {}

  bool delivers = true;
  bool stays_down = false;
  std::function<void()> reply;  // Throws in place of the next commit's reply.
  int commits_sent = 0;

  std::vector<LoadedTable> commit(std::span<const TableCommit> commits) override {
    ++commits_sent;
    if (!reply) return real_->commit(commits);
    if (delivers) real_->commit(commits);
    down_ = stays_down;
    std::exchange(reply, nullptr)();
    return {};
  }
  std::optional<LoadedTable> load_table(const Identifier& table) override {
    if (down_) fail(ErrorKind::Io, "the catalog is down");
    return real_->load_table(table);
  }

  // clang-format off
  void create_namespace(const Namespace& n, const Properties& p) override { real_->create_namespace(n, p); }
  void drop_namespace(const Namespace& n) override { real_->drop_namespace(n); }
  bool namespace_exists(const Namespace& n) override { return real_->namespace_exists(n); }
  std::vector<Namespace> list_namespaces(const Namespace& n) override { return real_->list_namespaces(n); }
  Properties namespace_properties(const Namespace& n) override { return real_->namespace_properties(n); }
  void update_namespace_properties(const Namespace& n, const Properties& s, const Lines& r) override { real_->update_namespace_properties(n, s, r); }
  std::vector<Identifier> list_tables(const Namespace& n) override { return real_->list_tables(n); }
  PinnedTables pin_tables() override { return real_->pin_tables(); }
  LoadedTable register_table(const Identifier& t, const std::string& l) override { return real_->register_table(t, l); }
  void rename_table(const Identifier& f, const Identifier& t) override { real_->rename_table(f, t); }
  void drop_table(const Identifier& t) override { real_->drop_table(t); }
  std::string default_location(const Identifier& n, const std::string& u) override { return real_->default_location(n, u); }
  std::shared_ptr<FileIO> file_io() override { return real_->file_io(); }
  std::vector<Identifier> list_views(const Namespace& n) override { return real_->list_views(n); }
  ViewMetadataPtr load_view(const Identifier& v) override { return real_->load_view(v); }
  ViewMetadataPtr define_view(const Identifier& v, const ViewDefinition& d, bool r) override { return real_->define_view(v, d, r); }
  void rename_view(const Identifier& f, const Identifier& t) override { real_->rename_view(f, t); }
  void drop_view(const Identifier& v) override { real_->drop_view(v); }
  // clang-format on

 private:
  std::shared_ptr<CatalogBackend> real_;
  bool down_ = false;
};

class Outcome : public WarehouseTest {
 protected:
  void SetUp() override {
    create("t");
    catalog = Catalog("default", link, runtime);
    link->reply = [] { fail(ErrorKind::CommitUnknown, "the reply timed out"); };
  }
  void append() { catalog.table("t").append(sales({{1, "eu"}})); }
  bool removed_anything() const {
    return std::ranges::any_of(io->calls(), [](const auto& c) { return c.operation == "remove"; });
  }

  std::shared_ptr<UnreliableCatalog> link = std::make_shared<UnreliableCatalog>(open(io));
};

TEST_F(Outcome, ALostReplyIsSettledByFindingTheSnapshot) {
  append();
  EXPECT_THAT(stored("t"), ElementsAre("1 eu"));
  EXPECT_EQ(link->commits_sent, 1);
}

TEST_F(Outcome, ALostReplyToACreationIsSettledByFindingTheTable) {
  catalog.create_table("new", {.schema = sales_schema()}, {.rows = sales({{1, "eu"}})});
  EXPECT_THAT(stored("new"), ElementsAre("1 eu"));
}

TEST_F(Outcome, ALostRequestIsUnknownAndNeitherReplayedNorCleanedUp) {
  link->delivers = false;
  EXPECT_THAT([&] { append(); }, Fails(ErrorKind::CommitUnknown, "history"));
  EXPECT_THAT(stored("t"), IsEmpty());
  EXPECT_EQ(link->commits_sent, 1);
  EXPECT_FALSE(removed_anything());
}

TEST_F(Outcome, ACatalogThatStaysDownLeavesTheCommittedFilesAlone) {
  link->stays_down = true;
  EXPECT_THAT([&] { append(); }, Fails(ErrorKind::CommitUnknown, "the catalog is down"));
  EXPECT_THAT(stored("t"), ElementsAre("1 eu"));
}

TEST_F(Outcome, ACommitThatConflictsWithItsOwnResendIsThereOnce) {
  link->reply = [] { fail(ErrorKind::Conflict, "the branch moved"); };
  append();
  EXPECT_THAT(stored("t"), ElementsAre("1 eu"));
  EXPECT_FALSE(removed_anything());
}

TEST_F(Outcome, AConflictThatCannotBeLookedIntoRemovesNothing) {
  link->reply = [] { fail(ErrorKind::Conflict, "the branch moved"); };
  link->stays_down = true;
  EXPECT_THAT([&] { append(); }, Fails(ErrorKind::CommitUnknown));
  EXPECT_THAT(stored("t"), ElementsAre("1 eu"));
}

TEST_F(Outcome, RunningOutOfMemoryJustAfterTheSwapRemovesNothing) {
  link->reply = [] { throw std::bad_alloc(); };
  EXPECT_THROW(append(), std::bad_alloc);
  EXPECT_THAT(stored("t"), ElementsAre("1 eu"));
}

}  // namespace
}  // namespace bergy::test
