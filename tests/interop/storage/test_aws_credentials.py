"""MinIO checks the keys and serves STS. The other sources are mocks that hand out its sessions."""

import hashlib
import json

import pytest

from support.minio import ACCESS_KEY, ROLE_ARN, SECRET_KEY
from support.proxy import Mock, Reply, json_reply

ONE_ROW = "CREATE TABLE t AS SELECT 1 AS a; FROM t"
KEYS = f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n"


@pytest.fixture
def store(s3):
    return s3


@pytest.fixture(autouse=True)
def keyless(lake):
    lake.forget("s3.access-key-id", "s3.secret-access-key")


def write(lake, name, text):
    path = lake.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def as_an_agent_gives(session):
    return json_reply(session | {"Token": session.pop("SessionToken")})


def tokens_used(relay):
    return {r.headers.get("x-amz-security-token") for r in relay.requests if r.path != "/"}


def test_with_no_credentials_the_error_says_where_to_put_them(lake, relay):
    assert "s3.access-key-id" in lake.error("sql", ONE_ROW)
    assert relay.requests == []


def test_pyicebergs_shared_spelling(lake):
    lake.properties |= {"client.access-key-id": ACCESS_KEY, "client.secret-access-key": SECRET_KEY}
    assert lake.sql(ONE_ROW)


def test_the_environment_gives_keys_and_the_endpoint_and_outranks_the_profile(lake):
    write(lake, ".aws/credentials", "[default]\n" + KEYS.replace(SECRET_KEY, "wrong"))
    lake.environment |= {
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_ENDPOINT_URL_S3": lake.properties["s3.endpoint"],
    }
    lake.forget("s3.endpoint")
    assert lake.sql(ONE_ROW)


@pytest.mark.parametrize("setting", ["client.assume-role.arn", "s3.role-arn"])
def test_a_role_is_assumed_once_with_the_default_profile(lake, relay, setting):
    write(lake, ".aws/credentials", f"# A comment\n[default]\n{KEYS}")
    lake.properties[setting] = ROLE_ARN
    assert lake.sql(ONE_ROW)
    assert [r.form["RoleArn"] for r in relay.requests if r.path == "/"] == [ROLE_ARN]
    assert None not in tokens_used(relay)


def test_a_profile_assumes_a_role_with_the_keys_of_a_process(lake, relay):
    keys = write(
        lake, "keys.json", json.dumps({"AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY})
    )
    write(
        lake,
        ".aws/config",
        f"[profile work]\nrole_arn = {ROLE_ARN}\nsource_profile = base\n"
        f"[profile base]\ncredential_process = cat {keys}\n"
        f"[profile loop]\nrole_arn = {ROLE_ARN}\nsource_profile = loop\n",
    )
    lake.environment["AWS_PROFILE"] = "work"
    assert lake.sql(ONE_ROW)
    assert None not in tokens_used(relay)
    for profile, problem in (("loop", "leads back to itself"), ("none", "no AWS profile 'none'")):
        lake.properties["s3.profile-name"] = profile
        assert problem in lake.error("scan", "t")


def test_a_web_identity(lake, minio):
    parts = "".join(f"<{name}>{value}</{name}>" for name, value in minio.session().items())
    result = "AssumeRoleWithWebIdentityResult"
    body = f"<Response><{result}><Credentials>{parts}</Credentials></{result}></Response>"
    with Mock(lambda _: Reply(body=body.encode())) as sts:
        lake.environment |= {
            "AWS_WEB_IDENTITY_TOKEN_FILE": write(lake, "token", "the-token\n"),
            "AWS_ROLE_ARN": ROLE_ARN,
            "AWS_ENDPOINT_URL_STS": sts.uri,
        }
        assert lake.sql(ONE_ROW)
        assert [request.form["WebIdentityToken"] for request in sts.requests] == ["the-token"]


def test_single_sign_on(lake, minio):
    given = {name[0].lower() + name[1:]: value for name, value in minio.session().items()}
    write(
        lake,
        ".aws/config",
        "[default]\nsso_session = corp\nsso_account_id = 1\nsso_role_name = r\n"
        "[sso-session corp]\nsso_region = eu-west-1\n",
    )
    with Mock(lambda _: json_reply({"roleCredentials": given})) as portal:
        lake.environment["AWS_ENDPOINT_URL_SSO"] = portal.uri
        assert "aws sso login" in lake.error("sql", ONE_ROW)
        login = {"accessToken": "the-token", "expiresAt": "2999-01-01T00:00:00Z"}
        write(lake, f".aws/sso/cache/{hashlib.sha1(b'corp').hexdigest()}.json", json.dumps(login))
        assert lake.sql(ONE_ROW)
        assert [r.headers["x-amz-sso_bearer_token"] for r in portal.requests] == ["the-token"]


def test_a_containers_credentials_are_fetched_again_when_s3_calls_them_expired(lake, relay, minio):
    expired = Reply(400, b"<Error><Code>ExpiredToken</Code></Error>")
    relay.when(lambda _: True, lambda *_: expired, times=1)
    sessions = [minio.session(), minio.session()]
    with Mock(lambda _: as_an_agent_gives(sessions.pop())) as agent:
        lake.environment |= {
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": agent.uri,
            "AWS_CONTAINER_AUTHORIZATION_TOKEN": "the-token",
        }
        assert lake.sql(ONE_ROW)
        assert [request.headers["authorization"] for request in agent.requests] == ["the-token"] * 2
    assert len(tokens_used(relay)) == 2


def test_an_instances_role(lake, minio):
    def answer(request):
        if request.method == "PUT":
            return Reply(body=b"the-token")
        if request.headers.get("x-aws-ec2-metadata-token") != "the-token":
            return Reply(401)
        return (
            as_an_agent_gives(minio.session())
            if request.path.endswith("/role")
            else Reply(body=b"role")
        )

    with Mock(answer) as service:
        lake.environment["AWS_EC2_METADATA_SERVICE_ENDPOINT"] = service.uri
        lake.error("sql", ONE_ROW)
        assert service.requests == []
        lake.environment["AWS_EC2_METADATA_DISABLED"] = "false"
        assert lake.sql(ONE_ROW)
