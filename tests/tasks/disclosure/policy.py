"""Who may use each URL of the site. A URL or an endpoint's method that is missing here fails the walk."""

from dataclasses import dataclass

from tests.tasks.disclosure.world import ROLES

_TEAM = {"participant", "teammate"}
AUDIENCES = {
    "anyone": set(ROLES),
    "users": set(ROLES) - {"visitor"},
    "entrants": {*_TEAM, "rival"},
    # Those of the team whose submission it is.
    "members": _TEAM,
    "team": {*_TEAM, "organiser"},
    # Of the board or the token, and the team's founder.
    "owner": {"participant"},
    "invitee": {"outsider"},
    "invitation": {"outsider", "rival"},
    "organisers": {"organiser"},
    "creators": {"organiser", "outsider", "operator"},
    "operator": {"operator"},
    "nobody": set(),
}
# For all but its organisers, the phases in each stage that...
CONDITIONS = {
    # have begun, so that their input is handed out;
    "begun": {
        "development": "dev",
        "blind": "dev test",
        "closed": "dev test",
        "published": "dev test post",
        "finished": "dev test post",
    },
    # take submissions and a team's choices, an organiser's too;
    "open": {"draft": "dev", "development": "dev", "blind": "test", "published": "post"},
    # show scores, ranks and intervals;
    "scores": {
        "development": "dev",
        "blind": "dev",
        "closed": "dev",
        "published": "dev test post",
        "finished": "dev test post",
    },
    # show counts, labels and domains, since no phase uses their gold any more;
    "details": {"finished": "test post"},
    # name the anonymous teams.
    "names": {"published": "test", "finished": "test post"},
}

# `+condition` narrows an audience to those phases. While the task is a draft, no URL of it lets anyone in but
# its organisers. The last column names the variants of the request, in `requests.py`.
TABLE = """
# Pages about a task
home                      GET     anyone
intervals                 GET     anyone
task                      GET     anyone
task-page                 GET     anyone
terms                     GET     anyone
download                  GET     anyone
leaderboard               GET     anyone          standings polls
leaderboard               GET     anyone+details  domains
matrix                    GET     anyone          phases
entry                     GET     anyone+scores   rows
export-results            GET     anyone+scores   formats
head-to-head              GET     anyone          phases pairs
task-reliability          GET     anyone          phases
input                     GET     users+begun     phases
sample                    GET     users+begun     phases
inputs                    GET     users+begun     phases

# Taking part
enter                     GET     users
enter                     POST    users
team                      GET     users
team                      POST    users
invite                    POST    users
leave-team                POST    entrants
remove-member             POST    owner
invitation                OWN     users
invitation                POST    invitee
submit                    GET     users
submit                    POST    users+open      phases
history                   GET     users
submission                GET     team            submissions submission_polls
submission                POST    organisers      submissions
submission-change         POST    members+open    submissions
upload                    GET     team            submissions
upload-change             POST    members+open    submissions
submission-file           GET     team            submissions
diagnosis                 GET     team+details    submissions

# Organising
new-task                  GET     creators
new-task                  POST    creators
new-task-from-file        GET     creators
new-task-from-file        POST    creators
import-task               GET     creators
import-task               POST    creators
organise                  GET     organisers
publish-task              POST    organisers
delete-task               POST    organisers      empty_task
task-settings             GET     organisers
task-settings             POST    organisers
update-task-from-file     GET     organisers
update-task-from-file     POST    organisers      empty_task
organisers                GET     organisers
organisers                POST    organisers
audit-log                 GET     organisers
structure                 GET     organisers
add-track                 GET     organisers
add-track                 POST    organisers
edit-track                GET     organisers
edit-track                POST    organisers
remove-track              POST    organisers      empty_task
add-phase                 GET     organisers
add-phase                 POST    organisers
edit-phase                GET     organisers
edit-phase                POST    organisers
remove-phase              POST    organisers      empty_task
gold                      GET     organisers
gold                      POST    organisers
rescore                   POST    organisers
set-input                 GET     organisers
set-input                 POST    organisers
add-baseline              GET     organisers
add-baseline              POST    organisers
content                   GET     organisers
content                   POST    organisers
add-page                  GET     organisers
add-page                  POST    organisers
edit-page                 GET     organisers
edit-page                 POST    organisers
remove-page               POST    organisers
announce                  GET     organisers
announce                  POST    organisers
remove-announcement       POST    organisers
remove-download           POST    organisers
participants              GET     organisers
participants              POST    organisers
organise-teams            GET     organisers
extend                    GET     organisers
extend                    POST    organisers
extend-for-person         GET     organisers
extend-for-person         POST    organisers
move-person               GET     organisers
move-person               POST    organisers
revoke-extension          POST    organisers
disqualify-team           GET     organisers
disqualify-team           POST    organisers
reinstate-team            POST    organisers
organise-submissions      GET     organisers
results                   GET     organisers
close-phase               POST    organisers
retry-failed              POST    organisers
publish-results           POST    organisers
export-submissions        GET     organisers
export-task               GET     organisers
task-plan                 GET     organisers
task-studies              GET     organisers
task-studies              POST    organisers
task-study                GET     organisers
study-file                GET     organisers
delete-study              POST    organisers
study-publication         POST    organisers      published_study

# Boards and the library
boards                    GET     anyone
boards                    POST    users
board                     GET     owner
board-settings            GET     owner
board-settings            POST    owner
board-add-card            GET     owner
board-add-card            POST    owner
board-add-reported        GET     owner
board-add-reported        POST    owner
board-add-table           GET     owner
board-add-table           POST    owner
board-add-results         GET     owner           from_task
board-add-results         POST    owner+scores    baselines
board-share               POST    owner
board-remove-item         POST    owner
board-edit-item           GET     owner
board-edit-item           POST    owner
board-newer-result        POST    owner
board-file                GET     owner
shared-board-file         GET     anyone          links
board-delete              POST    owner
shared-board              GET     anyone          links
library                   GET     anyone
library-model             GET     anyone
library-file              GET     anyone
saved-model               GET     users
saved-model               POST    users

# Accounts and operations
account                   GET     users
account                   POST    users
account-data              GET     users
delete-account            GET     users
delete-account            POST    users
revoke-token              POST    owner
users                     GET     operator
users                     POST    operator
operator                  GET     operator
operator-discard          POST    operator
operator-retry            POST    operator
operator-retry-all        POST    operator
metrics                   GET     operator
healthz                   GET     anyone
readyz                    GET     anyone

# allauth's pages take no id of ours, and act on the caller's own account alone
account_login                          OWN  anyone
account_logout                         OWN  anyone
account_signup                         OWN  anyone
account_inactive                       OWN  anyone
account_confirm_login_code             OWN  anyone
account_confirm_email                  OWN  anyone
account_email_verification_sent        OWN  anyone
account_reset_password                 OWN  anyone
account_reset_password_done            OWN  anyone
account_reset_password_from_key        OWN  anyone
account_reset_password_from_key_done   OWN  anyone
account_email                          OWN  users
account_change_password                OWN  users
account_set_password                   OWN  users
account_reauthenticate                 OWN  users
account_request_reauthentication_code  OWN  users
account_confirm_reauthentication_code  OWN  users

# REST: reading a task
api:schema                GET     anyone
api:unknown               GET     nobody
api:tasks                 GET     anyone
api:task                  GET     anyone
api:tracks                GET     anyone
api:phases                GET     anyone
api:pages                 GET     anyone
api:downloads             GET     anyone
api:download              GET     anyone
api:openings              GET     anyone
api:leaderboard           GET     anyone          standings
api:leaderboard           GET     anyone+details  domains
api:matrix                GET     anyone          phases
api:progress              GET     users           phases
api:results               GET     anyone+scores   formats
api:head-to-head          GET     anyone+scores   pairs
api:reliability           GET     anyone          phases
api:input                 GET     users+begun     phases
api:input                 POST    organisers
api:inputs                GET     users+begun     phases
api:sample                GET     users+begun     phases

# REST: taking part
api:participants          POST    users
api:team                  GET     entrants
api:team                  PATCH   users
api:team                  DELETE  entrants
api:own-member            DELETE  owner           teammate
api:invite                POST    users
api:invitations           GET     users
api:invitation            POST    invitee
api:invitation            DELETE  invitation
api:format-checks         POST    users+begun     phases
api:submissions           POST    users+open      phases
api:submissions           GET     users
api:submissions           GET     organisers      others
api:submission            GET     team            submissions
api:submission            PATCH   members+open    submissions
api:submission            DELETE  members+open    submissions
api:upload                GET     team            submissions
api:upload                PATCH   members+open    submissions
api:upload                DELETE  members+open    submissions
api:upload-retry          POST    organisers      submissions
api:submission-file       GET     team            submissions
api:evaluations           GET     team            submissions
api:diagnosis             GET     team+details    submissions

# REST: organising
api:tasks                 POST    creators
api:task-files            POST    creators
api:task-archives         POST    creators
api:task                  PATCH   organisers
api:task                  DELETE  organisers      empty_task
api:task-file             PUT     organisers      empty_task
api:organiser             PUT     organisers
api:organiser             DELETE  organisers      own_name
api:audit                 GET     organisers
api:tracks                POST    organisers
api:track                 PATCH   organisers
api:track                 DELETE  organisers      empty_task
api:phases                POST    organisers
api:phase                 PATCH   organisers
api:phase                 DELETE  organisers      empty_task
api:phase-close           POST    organisers
api:phase-retry           POST    organisers
api:phase-publish         POST    organisers
api:golds                 GET     organisers      test_gold
api:golds                 POST    organisers
api:rescore               POST    organisers
api:baselines             POST    organisers
api:page                  PUT     organisers
api:page                  DELETE  organisers
api:downloads             POST    organisers
api:download              DELETE  organisers
api:participants          GET     organisers
api:participant           PUT     organisers
api:teams                 GET     organisers
api:teams                 POST    organisers
api:member                GET     organisers
api:member                PUT     organisers
api:extensions            GET     organisers
api:extension             PUT     organisers
api:extension             DELETE  organisers
api:disqualification      PUT     organisers
api:disqualification      DELETE  organisers
api:ruling                PUT     organisers      submissions
api:ruling                DELETE  organisers      submissions
api:announcements         GET     anyone
api:announcements         POST    organisers
api:announcement          DELETE  organisers
api:same-outputs          GET     organisers
api:submission-files      GET     organisers
api:archive               GET     organisers
api:task-plan             GET     organisers
api:studies               GET     organisers
api:studies               POST    organisers
api:study                 GET     organisers
api:study                 DELETE  organisers
api:study-file            GET     organisers
api:study-publication     PUT     organisers      published_study
api:study-publication     DELETE  organisers      published_study

# An organiser's own scorer
scorer                    GET     organisers
scorer                    POST    organisers
revoke-scorer-token       POST    organisers      scorer_token
api:scorers               GET     organisers
api:scorer-tokens         GET     organisers
api:scorer-tokens         POST    organisers
api:scorer-token          DELETE  organisers      scorer_token
api:scorer-jobs           POST    organisers      scorer_job
api:scorer-job            PUT     organisers      scorer_job
api:scorer-job            DELETE  organisers      scorer_job
api:scorer-gold           GET     organisers      scorer_job
api:scorer-output         GET     organisers      scorer_job
api:scorer-subsets        GET     organisers      scorer_job
api:scorer-result         POST    organisers      scorer_job
api:scorer-log            GET     organisers      submissions

# REST: boards, the library and accounts
api:boards                GET     users
api:boards                POST    users
api:board                 GET     owner
api:board                 PATCH   owner
api:board                 DELETE  owner
api:board-cards           POST    owner
api:board-reported        POST    owner
api:board-tables          POST    owner
api:board-results         POST    owner+scores    baselines
api:board-item            DELETE  owner
api:board-item            PATCH   owner
api:board-file            GET     owner
api:shared-board-file     GET     anyone          links
api:shared-board          GET     anyone          links
api:library               GET     anyone
api:library-model         GET     anyone
api:library-prediction    GET     anyone          score
api:library-plan          GET     anyone          score
api:saved-prediction      POST    users
api:saved-plan            POST    users
api:me                    GET     users
api:own-data              GET     users
api:deletion              POST    users
api:password-reset        POST    operator
api:tokens                GET     users
api:tokens                POST    users
api:token                 DELETE  owner
api:users                 GET     operator
api:user                  PUT     operator
"""


@dataclass(frozen=True)
class Rule:
    name: str
    method: str
    audience: str
    condition: str
    variants: tuple[str, ...]

    def admits(self, role, stage, phase):
        if role not in AUDIENCES[self.audience]:
            return False
        exempt = not self.condition or (role == "organiser" and self.condition != "open")
        return exempt or holds(self.condition, stage, phase)


def holds(condition, stage, phase):
    return phase in CONDITIONS[condition].get(stage, "").split()


def _rule(name, method, audience, *variants):
    audience, _, condition = audience.partition("+")
    return Rule(name, method, audience, condition, variants)


RULES = [_rule(*line.split()) for line in TABLE.splitlines() if line and not line.startswith("#")]
