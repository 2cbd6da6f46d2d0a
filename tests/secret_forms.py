"""Made-up secrets in the forms that people write them, and ordinary text that only looks like one. Model-written."""

import base64
import random
import string

chance = random.Random(11)


def letters(count, alphabet=string.ascii_letters + string.digits):
    return "".join(chance.choices(alphabet, k=count))


def hexadecimal(count):
    return letters(count, "0123456789abcdef")


def encoded(count):
    return base64.b64encode(chance.randbytes(count)).decode()


def key_block(kind, line_start=""):
    lines = [f"-----BEGIN {kind} KEY-----", encoded(48), "§", encoded(10), f"-----END {kind} KEY-----"]
    return "\n".join(line_start + line for line in lines)


# Each is a text, in which § stands for the secret, and the secret.
SECRETS = [
    ("MAILGUN_SIGNING_KEY: §", hexadecimal(32)),
    ('const stripeKey = "§";', letters(32)),
    ("export RAILS_MASTER_KEY=§", hexadecimal(32)),
    ("ENCRYPTION_KEY='§'", encoded(32)),
    ("algolia.admin-key=§", hexadecimal(32)),
    ("Ocp-Apim-Subscription-Key: §", hexadecimal(32)),
    ("X-Api-Key: §", letters(28)),
    ("PRIVATE-TOKEN: §", letters(20)),
    ("Proxy-Authorization: Basic §", encoded(18)),
    ("Cookie: theme=dark; sessionid=§; lang=en", letters(32, string.ascii_lowercase + string.digits)),
    ("< set-cookie: connect.sid=§; Path=/; HttpOnly", "s%3A" + letters(32)),
    ("machine api.example.com login ann password §", "velvet" + letters(4)),
    ("machine example.com\n  login ann\n  password §", "moonlightsonata"),
    ("users:\n- name: ci\n  user:\n    token: §", letters(64)),
    ("    client-key-data: §", encoded(600)),
    ("apiVersion: v1\ndata:\n  DATABASE: §\nkind: Secret\nmetadata:\n  name: db", encoded(12)),
    ('<add key="SmtpPassword" value="§" />', "Winter#2025"),
    ('<Resource name="jdbc/shop" username="app" password="§"/>', "p@ss w0rd!"),
    ("<server>\n  <id>nexus</id>\n  <passphrase>§</passphrase>\n</server>", "open sesame 42"),
    ("CREATE USER 'app'@'%' IDENTIFIED BY '§';", "Gr33n.Tea;Time"),
    ("ALTER ROLE app ENCRYPTED PASSWORD '§';", "bluewhale"),
    ("CREATE LOGIN app WITH PASSWORD = N'§';", letters(12)),
    ("spring.datasource.password=§", "S3cure,Pa55"),
    ("password     = §", "Kx9#mP2$vL"),
    (':api_secret   => "§",', letters(24)),
    ("define('AUTH_SALT', '§');", "t(8|" + letters(20) + "<}+" + letters(20)),
    ("define( 'DB_PASSWORD', '§' );", "wordpress2024"),
    ('dbPassword := "§"', "n0t-s0-s3cret"),
    ('private static final String CLIENT_SECRET = "§";', letters(30)),
    ('api_key: str = "§"', letters(26)),
    ('os.environ["COHERE_KEY"] = "§"', letters(40)),
    ('conn = connect(host="db", user="app", passwd="§")', "tiger lily 7"),
    ('requests.get(url, auth=("ann", "§"))', "Hx7!pq2Lm"),
    ('DB_PASSWORD="§"', "seven red apples fell"),
    ("PGPASSWORD=§ psql -h db -U app", "pg.Secret.9"),
    ("ENV NPM_TOKEN §", letters(36)),
    ("docker run -e MYSQL_ROOT_PASSWORD=§ mysql:8", "r00t&Roll"),
    ("mongosh --host db -u app -p § shop", letters(12)),
    ("mysqldump -u root -p'§' shop > shop.sql", "it is $afe"),
    ("keytool -list -keystore app.jks -storepass §", letters(12)),
    ("openssl pkcs12 -export -passout pass:§ -out a.p12", letters(10)),
    ("az login --service-principal -u app -p § --tenant t", letters(34)),
    ("helm install db bitnami/redis --set auth.password=§", letters(16)),
    ("kubectl create secret generic db --from-literal=password=§", "plainwords"),
    ("aws configure set aws_secret_access_key §", encoded(30)),
    ("echo '§' | docker login -u ci --password-stdin", letters(20)),
    ("//registry.example.com/:_authToken=§", letters(36)),
    ("jdbc:postgresql://db/shop?user=app&password=§&ssl=true", "autumnleaf"),
    ("mongodb+srv://app:§@cluster0.example.net/shop", "p@ss:" + letters(8)),
    ("https://store.example.net/a.zip?sv=2024-05-04&sig=§", letters(40) + "%3D"),
    ("AccountName=shop;AccountKey=§;EndpointSuffix=core.example.net", encoded(64)),
    ('{"refresh_token":"§","expires_in":3600}', letters(300) + "." + letters(500)),
    ("\x1b[32mDB_PASSWORD\x1b[0m=\x1b[1m§\x1b[0m", letters(14)),
    (".env:4:\x1b[01;31m\x1b[KSECRET\x1b[m\x1b[K_TOKEN=§", hexadecimal(40)),
    (key_block("EC PRIVATE", "-"), encoded(48)),
    (key_block("ENCRYPTED PRIVATE", "deploy/key.pem:"), encoded(48)),
    (key_block("PRIVATE", "    12\t"), encoded(48)),
    ("The staging password for the admin user is §.", "Falcon-9-Heavy"),
    ("**API key:** `§`", letters(32)),
    ("数据库密码：§", "Qw3rty!9z"),
]

PLAIN = [
    "The access token is refreshed every 15min",
    "primary_key = models.BigAutoField2",
    'cache_key = "user:42:profile:v2"',
    "PUBLIC_KEY=" + letters(40),
    "password = request.form['password2']",
    "password: z.string().min(8),",
    '"password": "Password must be at least 8 characters"',
    "secretName: shop-tls-2025",
    "token_type: Bearer",
    "max_tokens=4096, pad_token='<pad>'",
    "--- PASS: TestToken_v2 (0.00s)",
    "PWD=/home/ann/shop2",
    "ssh -p 2222 deploy@host && mkdir -p build/out2",
    "The key is sha256-hashed before it is stored",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 rotates the token",
    "passwordHash: bcrypt12",
    "api_key = os.environ['OPENAI_API_KEY']",
    "DB_PASSWORD_FILE=/run/secrets/db_password",
    "Use --password to give the password, or --token for CI",
    "git@example.com:team/shop.git and https://example.com:8443/@ann",
    "key={item.id} in List2Item",
    "Authorization: Bearer <your-token>",
    "pip install sk-learn-extras-for-time-series",
    "npm_config_registry and hf_hub_download_with_retry",
    'if line == "-----BEGIN PRIVATE KEY-----":\n    inside = True',
    "KeyError: 'sessionToken2'",
    "The secret is 32 bytes long, and the password is 12-64 characters",
    "auth: oauth2-proxy",
    "signing_key: Curve25519KeyPair = field(repr=False)",
    "docker login -u ci --password-stdin < token.txt",
]
