"""Accounts work with no mail server, and use one when EMAIL_URL names it."""

from urllib.parse import urlsplit

from evalsite.settings.environment import PUBLIC_URL, address, env, variable

# A session names its backend, and ends if that leaves this list.
AUTHENTICATION_BACKENDS = [
    "tasks.operations.sign_in.SameNameBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# knox has this default, but migrations look for it in the settings.
KNOX_TOKEN_MODEL = "knox.AuthToken"
SESSION_ENGINE = "tasks.operations.stores.sessions"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

MAIL_CONFIGURED = bool(address("EMAIL_URL", "smtp+tls", "smtp+ssl", "smtp"))
if MAIL_CONFIGURED:
    vars().update(env.email_url("EMAIL_URL", backend="tasks.operations.mail.QueueBackend"))
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = variable("EVALSITE_MAIL_FROM") or (
    f"evalsite@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
)

ACCOUNT_ADAPTER = "tasks.operations.sign_in.AccountAdapter"
ACCOUNT_FORMS = {
    "change_password": "tasks.forms.accounts.PasswordForm",
    "reset_password_from_key": "tasks.forms.accounts.ForgottenPasswordForm",
}
ACCOUNT_LOGIN_METHODS = {"username", "email"} if MAIL_CONFIGURED else {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", *(["email*"] if MAIL_CONFIGURED else []), "password1*", "password2*"]
# Not mandatory: accounts that were made before the mail server must still be able to sign in.
ACCOUNT_EMAIL_VERIFICATION = "optional" if MAIL_CONFIGURED else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[evalsite] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
# A class or a lab shares one address, so the tight limit is on guesses at one account.
ACCOUNT_RATE_LIMITS = {
    "signup": "120/m/ip,600/h/ip",
    "login": "240/m/ip",
    "login_failed": "60/m/ip,10/5m/key",
}
