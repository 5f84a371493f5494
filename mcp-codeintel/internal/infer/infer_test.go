package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/outline"
	"omx/shared/testenv"
)

// In each sample, the comment after a use of "pay" says what it stands for.
func samples() map[string]map[string]string {
	return map[string]map[string]string{"use.go": {
		"go.mod": "module shop/v2\n",
		"bank/bank.go": "package bank\n\ntype Card struct{}\n\nfunc New() (*Card, error) { return nil, nil }\n\nfunc pay() {}\n\n" +
			"type Gold struct {\n\t*Card\n}\n\ntype Wallet struct {\n\tcards []Card\n}\n",
		"bank/card.go": "package bank\n\nfunc (c *Card) pay() {}\n",
		"use.go": `package shop

import (
	"example.test/other"
	money "shop/v2/bank"
)

func use(gold money.Gold, w *money.Wallet, x any) {
	card, err := money.New()
	each(func(card other.Thing) {
		card.pay() // foreign
	})
	card.pay()  // Card.pay
	money.pay() // pay
	gold.pay()  // Card.pay
	for _, c := range w.cards {
		c.pay() // Card.pay
	}
	x.(*money.Card).pay() // Card.pay
	other.pay()           // foreign
}
`}, "use.py": {
		"src/bank/__init__.py": "from .cards import *\n",
		"src/bank/cards.py": "class Card:\n    def pay(self): pass\nclass Gold(Card):\n    def __init__(self):\n        self.spare = Card()\n" +
			"    @property\n    def twin(self) -> 'Card': pass\ndef pay(): pass\n",
		"use.py": `import bank, other
from bank import Gold as Best

def use(cards: list[bank.Card], maybe: Optional[Best], anything):
    bank.pay()  # pay
    other.pay()  # foreign
    maybe.pay()  # Card.pay
    anything.pay()  # untyped
    with Best() as best:
        best.spare.pay()  # Card.pay
        best.twin.pay()  # Card.pay
    for card in cards:
        card.pay()  # Card.pay
    cards.pay()  # foreign
`}, "src/use.ts": {
		"tsconfig.json":     `{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}} // aliases`,
		"src/bank/index.ts": "export * from './cards.js';\nexport { Card as Plastic } from './cards';\n",
		"src/bank/cards.ts": "export class Card {\n  constructor(private spare?: Card) {}\n  pay() {}\n}\n" +
			"export const open = async (card: Card): Promise<Card> => card;\nexport function pay() {}\n",
		"src/use.ts": `import { open, Plastic } from '@/bank';
import * as bank from './bank';
import other from 'other';

export async function use(cards: Plastic[], x: unknown) {
  bank.pay(); // pay
  other.pay(); // foreign
  new Plastic().spare?.pay(); // Card.pay
  (await open(cards[0])).pay(); // Card.pay
  (x as Plastic).pay(); // Card.pay
  each((card) => card.pay()); // Card.pay
  each((thing) => thing.pay()); // unknown
}
`}}
}

func project(t testing.TB, name string, files map[string]string) (*Project, *source.File) {
	env := testenv.New(t)
	for path, content := range files {
		env.Write(path, content)
	}
	p, err := NewProject(t.Context(), &workspace.Workspace{Dir: env.Project}, new(index.Index), env.Project, language.For(name))
	testenv.Must(t, err)
	file, err := p.Read(env.Path(name))
	testenv.Must(t, err)
	return p, file
}

func TestResolve(t *testing.T) {
	for name, files := range samples() {
		if symbols.BackendFor(outline.Language(name)) == symbols.Patterns {
			continue
		}
		for _, lineEnd := range []string{"\n", "\r\n"} {
			files[name] = strings.ReplaceAll(files[name], "\n", lineEnd)
			p, file := project(t, name, files)
			for _, offset := range file.Uses("pay") {
				line := file.Lines(file.LineOf(offset), file.LineOf(offset))
				v := p.Resolve(file, offset)
				got := map[Kind]string{Unknown: "unknown", Untyped: "untyped", Foreign: "foreign", Defined: outline.Qualify(v.Symbol.Container, v.Symbol.Name)}[v.Kind]
				if !strings.HasSuffix(line, " "+got) {
					t.Errorf("%s: got %s for %s", name, got, line)
				}
			}
		}
	}
}

// Code that is being edited is often broken. Each word in it still gets an answer.
func TestAnyCodeHasAnAnswer(t *testing.T) {
	word := regexp.MustCompile(`\w+`)
	for name, files := range samples() {
		p, whole := project(t, name, files)
		var tokens []string
		for _, content := range files {
			tokens = append(tokens, regexp.MustCompile(`\w+ ?|[^\w]`).FindAllString(content, -1)...)
		}
		slices.Sort(tokens)
		count := 0
		rapid.Check(t, func(t *rapid.T) {
			count++
			cut := rapid.IntRange(0, len(whole.Text)).Draw(t, "cut")
			text := string(whole.Text[:cut]) + strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 30).Draw(t, "tokens"), "")
			file := source.New(strings.Replace(whole.Path, "use.", fmt.Sprint("use", count, "."), 1), []byte(text))
			for _, at := range word.FindAllIndex(file.Code(), -1) {
				if v := p.valueOf(p.Resolve(file, at[0])); v.Kind == Defined && v.Symbol.File == nil {
					t.Fatalf("the word at %d is defined in no file", at[0])
				}
				p.Language.TestAt(file, at[0], outline.Definition{})
				p.Language.CanMean(file, at[0], p.SymbolAt(file, at[0]))
			}
		})
	}
}
