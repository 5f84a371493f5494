package redact

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// filler is the random part of the made-up secrets, which are assembled at run
// time so that secret scanners leave this file alone.
const filler = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

func TestMasksSecrets(t *testing.T) {
	// In each text, § marks where the secret stands.
	cases := []struct{ text, secret string }{
		{"using key §.", "sk-" + filler},
		{"§", "sk-proj-" + filler + "_x-y"},
		{"\x1b[31m§\x1b[0m", "ghp_" + filler},
		{`"log":"first\n§"`, "github_pat_" + filler},
		{"id=§ region=eu", "AKIA" + "IOSFODNN7EXAMPLE"},
		{"slack: §", "xoxb-" + "1234567890-" + filler},
		{"(§)", "sk_live_" + filler},
		{"?k=§&q=1", "AIza" + filler[:35]},
		{"cookie §;", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + filler},
		{"postgres://app:§@db:5432/main", "hunter2"},
		{"redis://:§@cache", "p@ss"},
		{"> Authorization: Bearer §\r\n", "opaque"},
		{`{"authorization":"Basic §"}`, "dXNlcjpwYXNz"},
		{"sent bearer § twice", filler},
		{"export OPENAI_API_KEY=§", "plain"},
		{"OPENAI_API_KEY=§", "sk-" + filler},
		{"DB_PASSWORD='§' make", "two words"},
		{"PGPASSWORD=§ psql", "a,b;c&d"},
		{"aws_secret_access_key = §", "wJalr/K7MDENG+" + filler},
		{`{"client_secret": "§", "n": 1}`, `ab\"cd`},
		{`{\"password\":\"§\"}`, "swordfish"},
		{"  password: §\n", "hunter2"},
		{"  password: §\n", "swordfish"},
		{"Server=db;Password=§;Pooling=true", "swordfish"},
		{"GET /cb?access_token=§&state=1", "abcdef"},
		{"X-Api-Key: §", filler},
		{`{"refresh_token":"§"}`, strings.Repeat(filler, 200)},
		{`cut short: "api_key": "§`, filler},
		{"login --token § --verbose", filler},
		{"login --password=§", "swordfish"},
		{"wget --password § x", "swordfish"},
		{"STRIPE_KEY=§ npm start", "swordfish"},
		{"  MAILGUN_KEY: §\n", filler},
		{"API_KEY=§", "test-" + filler},
		{"mysql -uroot -p§; ls -pl", "swordfish"},
		{"/usr/bin/mysqldump -h db \\\n  -p'§' shop", "two; words"},
		{"run `curl -su me:§` now", "swordfish"},
		{`{"cmd":"curl --user \"me:§\" x"}`, "swordfish"},
		{"curl -b 'sid=§' x", "swordfish"},
		{"docker login -u me -p § registry.example.com", "swordfish"},
		{"az login -u me -p §", "swordfish"},
		{"echo § | docker login -u me --password-stdin", "swordfish"},
		{"sshpass -p § ssh -p 2222 host", "swordfish"},
		{"redis-cli -h cache -a § ping", "swordfish"},
		{"sqlcmd -S db -U sa -P §", "swordfish"},
		{"smbclient //nas/x -U me%§", "swordfish"},
		{"openssl rsa -passin pass:§", "swordfish"},
		{"htpasswd -cb users me §", "swordfish"},
		{"htpasswd -nbB me §", "swordfish"},
		{"aws configure set aws_secret_access_key §", "swordfish"},
		{"curl -H 'Cookie: §' x", "sid=swordfish; csrf=other"},
		{"< set-cookie: §\r\n", "sid=swordfish; Path=/"},
		{"CREATE USER app IDENTIFIED BY '§';", "swordfish"},
		{"bad token: password=§", "swordfish"},
		{"İİ 한국어 secret=§", "swordfish"},
		{"-----BEGIN RSA PRIVATE" + " KEY-----\n§\n-----END RSA PRIVATE KEY-----\nnext", filler},
		{`"-----BEGIN PRIVATE` + ` KEY-----\n§\n-----END PRIVATE KEY-----\n"`, filler + `\n` + filler},
		{"-----BEGIN OPENSSH PRIVATE" + " KEY-----\n§\nerror: cut short", filler},
	}
	for _, c := range cases {
		text, want := strings.ReplaceAll(c.text, "§", c.secret), strings.ReplaceAll(c.text, "§", Mask)
		got, count := Text(text)
		if got != want || count != 1 {
			t.Errorf("Text(%q) = %q, %d; want %q, 1", text, got, count, want)
		}
		if again, count := Text(want); again != want || count != 0 {
			t.Errorf("masking %q again gave %q, %d", want, again, count)
		}
	}
}

func TestLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range []string{
		"wrote task-12.json and disk-usage-report-for-2026-01-01.txt",
		"risk-" + filler,
		"pip install sk-learn-extras-for-everyone",
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 123e4567-e89b-12d3-a456-426614174000",
		"SyntaxError: Unexpected token: '}'",
		"max_tokens=4096 input_tokens: 1200 token: 12",
		`expected token = "IDENT"`,
		"--- PASS: TestPassword (0.00s)",
		"tests/test_auth.py::test_password PASSED",
		"test auth::token::refresh_v2 ... ok",
		"    password: str = field()",
		"password: required field is missing",
		"token := lexer.Next2()",
		"self.api_key = config.api_key2",
		"connect(password=password)",
		"if password == other2 {",
		"TestToken: token_test.go:41: got 1",
		"Enter password:",
		"def login(self, passwd=None):",
		`echo "CC_TOKEN=" >> "$ENV"`,
		"GITHUB_TOKEN: ***",
		"API_KEY=${API_KEY} TOKEN=$TOKEN SECRET= USE_TOKEN=true",
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json",
		"OLDPWD=/srv PWD=/srv/app",
		"--token string   the token to use",
		"https://example.com:8080/a@b ssh://git@example.com/x",
		"Set API_KEY=dummy for the unit tests, or `OPENAI_API_KEY=your-api-key-here`.",
		"The design token: color.primary.500 must be used",
		"CACHE_KEY=linux-v2 SORT_KEY=name STRIPE_PUBLIC_KEY=pk1 sort_key=name2",
		`const THEME_KEY = "theme"`,
		"mysql -u root -p shop; mysql -P 3306 -p$DB_PASSWORD; mkdir -p build",
		"docker run -p 8080:80 -u 1000:1000 mongo",
		"docker run --name mysql -p 3306:3306 -p3307:3306 mysql",
		"docker run --name mongo -p 27017:27017 mongo",
		"curl -u me https://example.com && gzip -P x",
		"curl -sSLu $USER:$PASS -b cookies.txt http://example.com:80",
		"pass --password to log in; --password PASSWORD",
		"Cookie: the header that holds them",
		"missing bearer authentication",
		"-----BEGIN CERTIFICATE-----\n" + filler + "\n-----END CERTIFICATE-----",
	} {
		if got, count := Text(text); got != text || count != 0 {
			t.Errorf("Text(%q) = %q, %d", text, got, count)
		}
	}
}

func TestTokenIsMaskedAmongAnyLines(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"password", "=", ": ", `"`, "\n", " ", "é", "-----BEGIN PRIVATE KEY-----", "-----END ", filler})
	around := rapid.Map(rapid.SliceOf(pieces), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		token := "ghp_" + rapid.StringMatching(`[A-Z]{36}`).Draw(t, "token")
		text := around.Draw(t, "before") + " " + token + " " + around.Draw(t, "after")
		got, _ := Text(text)
		if strings.Contains(got, token[4:]) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Fatalf("Text(%q) = %q", text, got)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("a\nTOKEN=x \"password\":\"y\" -----BEGIN PRIVATE KEY-----\n" + filler + "\n" + filler)
	f.Fuzz(func(t *testing.T, text string) {
		got, count := Text(text)
		if (count == 0 && got != text) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Fatalf("Text(%q) = %q, %d", text, got, count)
		}
	})
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat(strings.Repeat("--- PASS: TestParse/case (0.00s) with a key\n", 99)+"API_KEY=abc\n", 200)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Text(text)
	}
}

func TestPartsFindsAKeyAcrossThem(t *testing.T) {
	const begin, end = "bad key:\n-----BEGIN PRIVATE" + " KEY-----", "-----END PRIVATE KEY-----"
	parts := []string{begin, filler, filler, end}
	if count := Parts(parts); count != 1 || !slices.Equal(parts, []string{begin, Mask, "", end}) {
		t.Errorf("got %q, %d", parts, count)
	}
}
