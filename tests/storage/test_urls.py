import pytest

from scriptid.storage.urls import redacted

SECRETS = """key api_key apiKey wskey X-Amz-Signature X-Amz-Credential AWSAccessKeyId access_token
    token sig password client_secret subscription-key auth %6Bey""".split()


@pytest.mark.parametrize("name", SECRETS)
@pytest.mark.parametrize("before", ["?", "?id=1&", "#"])
def test_a_secret_is_left_out(name, before):
    assert redacted(f"https://example.org/a{before}{name}=hunter2") == "https://example.org/a"


@pytest.mark.parametrize("login", ["me:hunter2", "hunter2", "me:hun/ter2"])
def test_a_login_is_left_out(login):
    assert redacted(f"s3://{login}@bucket/a") == "s3://bucket/a"


@pytest.mark.parametrize(
    "rest",
    [
        "?itemkey=1",
        "?item_key=1",
        "?signatur=Ms1",
        "?author=a",
        "?resumptionToken=1",
        "/key=1/a@2x",
    ],
)
def test_a_harmless_url_stays_whole(rest):
    assert redacted(url := f"https://example.org:8443/a{rest}") == url
