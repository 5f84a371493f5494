//go:build unix && moreservers

package main

import "testing"

// These need programs that .ci/tools does not install: typescript-language-server
// beside TypeScript 5, and rust-analyzer with the standard library's source.

func TestTypeScriptLanguageServer(t *testing.T) {
	s := samples()[1]
	s.backend, s.programs = "typescript-language-server", []string{"typescript-language-server", "node"}
	exercise(t, newEnv(t, s.files, s.programs...), s)
	renameThroughExports(t, s.programs...)
}

func TestRustAnalyzer(t *testing.T) {
	s := sample{
		backend: "rust-analyzer", programs: []string{"rust-analyzer", "cargo", "rustc"}, library: "src/lib.rs", user: "src/main.rs",
		files: map[string]string{
			"Cargo.toml": "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
			"src/lib.rs": "/// Is in cents.\npub fn Price(count: i32) -> i32 { 1 }\n" +
				"pub trait Payer { fn pay(&self); }\npub struct Card;\nimpl Payer for Card { fn pay(&self) {} }\n",
			"src/main.rs": "#![allow(warnings)]\n\nfn main() {\n    let _ = (\"한글😀 Price\", demo::Price(2));\n}\n",
		},
		good: "count: i32", bad: "count: bool", implemented: "Payer.pay",
		added: [2]string{"examples/more.rs", "fn main() { demo::Price(3); }\n"},
	}
	exercise(t, newEnv(t, s.files, s.programs...), s)
}

func TestCodeThatCfgTurnsOff(t *testing.T) {
	client := serve(t, newEnv(t, map[string]string{
		"Cargo.toml": "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/lib.rs": `#[cfg(windows)]
mod win;
pub fn price() {}
#[cfg(unix)]
pub fn open() {}
#[cfg(windows)]
pub fn open() {}
macro_rules! buy { ($price:expr) => { price() } }
pub struct A;
impl A { pub fn new() {} }
pub struct B;
impl B { pub fn new() { buy!(1); A::new() } }
`,
		"src/win.rs": "pub fn run() { crate::price(); }\n",
	}, "rust-analyzer", "cargo", "rustc"))
	wantUnseen(t, client, `"symbol":"price"`, "src/lib.rs:8, src/win.rs:1")
	wantUnseen(t, client, `"file":"src/lib.rs","line":5,"symbol":"open"`, "src/lib.rs:7")
	wantUnseen(t, client, `"symbol":"A.new"`, "")
}
