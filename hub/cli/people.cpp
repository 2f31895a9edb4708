#include <termios.h>
#include <unistd.h>

#include <iostream>
#include <thread>

#include "agent/terminal/views.hpp"
#include "hub/cli/commands.hpp"
#include "hub/console/console.hpp"
#include "hub/trust/users.hpp"

namespace redtag::hub {
namespace {

constexpr Option kUserWord{"NAME", "the person's own name, which the trail records"};
constexpr Option kGenerateOption{"--generate", "make up a password and print it"};

std::string line_of_input() {
  std::string line;
  std::getline(std::cin, line);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

// Never an argument, which every user of the machine could read.
std::string new_password(const Office& office) {
  if (office.arguments.has("generate")) return generate_password();
  termios usual{};
  if (tcgetattr(STDIN_FILENO, &usual) != 0) return line_of_input();
  termios hidden = usual;
  hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &hidden);
  std::cerr << "Password: ";
  std::string password = line_of_input();
  std::cerr << "Again: ";
  const bool same = line_of_input() == password;
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
  if (!same) fail(Fault::refused, "the two passwords differ");
  return password;
}

int tell_of_user(Office& office, std::string_view outcome, std::string_view password = {}) {
  const std::string name = office.arguments.text("NAME");
  if (!office.arguments.has("generate")) password = {};
  office.tell(
      [&](JsonWriter& json) {
        json.text("outcome", outcome).text("name", name).text_if_any("password", password);
      },
      fmt::format("User {} is {}.{}{}", name, outcome,
                  password.empty() ? "" : " Password: ", password));
  return kExitDone;
}

int run_user_add(Office& office) {
  const Arguments& arguments = office.arguments;
  const Role role = arguments.has("role") ? role_named(arguments.text("role")) : Role::viewer;
  const std::string password = new_password(office);
  add_user(office.hub, arguments.text("NAME"), role, password, office.signature());
  tell_of_user(office, "added", password);
  if (!arguments.has("role")) office.output.say("A viewer can only look; see `user role`.");
  return kExitDone;
}

int run_user_passwd(Office& office) {
  const std::string password = new_password(office);
  set_password(office.hub, office.arguments.text("NAME"), password, office.signature());
  return tell_of_user(office, "changed", password);
}

int run_user_role(Office& office) {
  set_role(office.hub, office.arguments.text("NAME"), role_named(office.arguments.text("ROLE")),
           office.signature());
  return tell_of_user(office, "changed");
}

int run_user_remove(Office& office) {
  remove_user(office.hub, office.arguments.text("NAME"), office.signature());
  return tell_of_user(office, "removed");
}

int run_user_list(Office& office) {
  const View view = [](std::string_view row) {
    const Json user = Json::parse(row);
    return fmt::format("{:<8}  {}\n", shown(user["role"]), shown(user["name"]));
  };
  office.print(view, [&](const Rows& rows) { list_users(office.hub, rows); });
  if (office.output.rows_printed() == 0) office.output.say("No users; see `user add`.");
  return kExitDone;
}

int run_token_add(Office& office) {
  const std::string token = add_token(office.hub, office.arguments.text("NAME"),
                                      office.arguments.text("label"), office.signature());
  office.tell([&](JsonWriter& json) { json.text("token", token); }, token);
  return kExitDone;
}

int run_token_list(Office& office) {
  const View view = [](std::string_view row) {
    const Json token = Json::parse(row);
    return fmt::format("{}  {}  {}  {}\n", shown(token["token_id"]), shown(token["added_at"]),
                       shown(token["user"]), shown(token["label"]));
  };
  office.print(view, [&](const Rows& rows) { list_tokens(office.hub, rows); });
  if (office.output.rows_printed() == 0) office.output.say("No tokens.");
  return kExitDone;
}

int run_token_remove(Office& office) {
  remove_token(office.hub, office.arguments.text("ID"), office.signature());
  office.tell([](JsonWriter& json) { json.text("outcome", "removed"); }, "The token is removed.");
  return kExitDone;
}

int run_console_url(Office& office) {
  const Clock& clock = office.hub.clock;
  const Milliseconds start = clock.uptime();
  for (;;) {
    if (const auto url = console_url(office.hub.folder)) {
      office.tell([&](JsonWriter& json) { json.text("url", *url); }, *url);
      return kExitDone;
    }
    const auto waited = std::chrono::floor<std::chrono::seconds>(clock.uptime() - start);
    if (static_cast<std::uint64_t>(waited.count()) >= office.wait.value_or(0)) break;
    std::this_thread::sleep_for(Milliseconds(20));
  }
  fail(Fault::refused, "no hub is running in {}", office.hub.folder.root.string());
}

}  // namespace

std::vector<Command> people_commands() {
  return {
      {"user add",
       "Let a person sign in to the console; asks for a password, or reads standard input",
       {kUserWord,
        {"--role ROLE", "viewer (the default), engineer or admin"},
        kGenerateOption,
        kByOption},
       "redtag-hub user add $USER --role engineer",
       in_office<run_user_add>},
      {"user list",
       "List the console's users",
       {},
       "redtag-hub user list",
       in_office<run_user_list>},
      {"user passwd",
       "Give a user a new password, and end their sessions",
       {kUserWord, kGenerateOption, kByOption},
       "redtag-hub user passwd $USER",
       in_office<run_user_passwd>},
      {"user role",
       "Change what a user may do",
       {kUserWord, {"ROLE", "viewer, engineer or admin"}, kByOption},
       "redtag-hub user role $USER admin",
       in_office<run_user_role>},
      {"user remove",
       "Remove a user, with their sessions and tokens",
       {kUserWord, kReasonOption, kByOption},
       "redtag-hub user remove $USER",
       in_office<run_user_remove>},
      {"token add",
       "Print a new token with which a script acts as that user",
       {kUserWord, {"--label TEXT", "what it is for"}, kByOption},
       "redtag-hub token add prometheus --label metrics",
       in_office<run_token_add>},
      {"token list", "List the tokens", {}, "redtag-hub token list", in_office<run_token_list>},
      {"token remove",
       "End a token",
       {{"ID", "its id in `token list`"}, kReasonOption, kByOption},
       "redtag-hub token remove 9c1f03aa",
       in_office<run_token_remove>},
      {"console-url",
       "Print the address of the running hub's console",
       {{kWaitOption.usage, "wait for the hub to start"}},
       "redtag-hub console-url --wait 10",
       in_office<run_console_url>},
  };
}

}  // namespace redtag::hub
