package search

import (
	"fmt"
	"strings"
	"testing"

	"omx/shared/files"
)

// rankingCase is a question whose answer is the file or function with "z" in its path or
// name. A tie goes to the others, which come first in the alphabet and in their file.
type rankingCase struct {
	question string
	files    map[string]string
}

// report makes a question long enough to be taken for a pasted issue.
func report(title, text string) string { return title + "\n\n" + text + "\n" }

func def(name string, lines ...string) string {
	return "def " + name + "():\n    " + strings.Join(lines, "\n    ") + "\n\n"
}

func filler(lines int) string { return strings.TrimSpace(strings.Repeat("step()\n    ", lines)) }

type tree = map[string]string

func fileCases() map[signal]rankingCase {
	gap := strings.Repeat("\n", 20)
	// With the same best block in both files, only the signal of the whole file tells them apart.
	best := def("checkout_stops", filler(30))
	return map[signal]rankingCase{
		body: {"refund", tree{"a.txt": "refund" + gap + strings.Repeat("word ", 500), "z.txt": "refund" + gap + "word"}},
		coverage: {"refund voucher", tree{
			"a.txt": "refund", "b.txt": "voucher", "y/z.txt": "refund" + gap + strings.Repeat("word ", 90) + gap + "voucher",
		}},
		passage: {"refund voucher", tree{"a.txt": "refund" + gap + "a few more words\nvoucher", "z.txt": "refund\na few more words\nvoucher" + gap}},
		phrases: {"gift card", tree{"a.txt": "gift gift and some more words card\n", "z.txt": "gift card and some more words\n"}},
		names: {"late refund", tree{
			"a.py": def("refund", "pass") + def("one", "refund") + def("two", "pass"), "z.py": def("refund", "pass") + def("refund_one", "pass") + def("two", "pass"),
		}},
		docs: {"late refund", tree{"a.py": def("one", filler(9), "# refund", filler(9)), "z.py": def("one", "# refund", filler(18))}},

		fileName:  {"refund voucher", tree{"a_b_refund_c.txt": "refund voucher", "z_voucher_y_refund_x_w_v_u_t_s.txt": "refund voucher"}},
		wholeName: {"late refund", tree{"a/refund_form_view.txt": "refund", "z/refund.txt": "refund"}},
		folders:   {"billing errors", tree{"account/a.txt": "billing errors", "billing/z.txt": "billing errors"}},
		nearTop:   {"late refund", tree{"a/b/c.txt": "refund", "z.txt": "refund"}},

		spelledPath: {"why does shop/z/tax.py round the price down", tree{
			"shop/tax.py": def("round_price_down", "pass"), "shop/z/tax.py": def("apply", "pass"),
		}},
		spelledModule: {report("Wrong total", "from z.cart import add"), tree{"a/cart.py": def("add", "pass"), "z/cart.py": def("add", "pass")}},
		frame: {
			report("Crash", "Traceback (most recent call last):\n  File \"/srv/app/a/x.py\", line 900\n  File \"/srv/app/z/x.py\", line 900"),
			tree{"a/x.py": def("one", "pass"), "z/x.py": def("one", "pass")},
		},
		quotedMessage: {report("Checkout stops", "ValueError: card has expired today"), tree{
			"a.py": best + def("one", "fail('today expired card')"), "z.py": best + def("one", "fail('card expired today')"),
		}},
		quotedText: {report("Checkout stops", "```\ntotal = net + tax\n```"), tree{
			"a.py": best + def("one", "tax = net + total"), "z.py": best + def("one", "total = net + tax"),
		}},
		mentioned: {report("Checkout stops", "I have set MAX_SIZE."), tree{
			"a.py": best + def("one", "max.size"), "z.py": best + def("one", "MAX_SIZE"),
		}},
		defined: {"Invoice", tree{"invoice.py": def("invoice_total", "Invoice(Invoice)"), "z.dart": "class Invoice {}\n"}},
		soleDefiner: {report("add_item loses tags", "So do drop_item and move_item."), tree{
			"a.py": def("add_item", "pass") + def("item_drop", "drop_item") + def("item_move", "move_item"),
			"z.py": def("add_item", "pass") + def("drop_item", "item_drop") + def("move_item", "item_move"),
		}},

		bestBlock: {"refund voucher", tree{
			"a.py": def("one", "refund()", "step()") + def("two", "voucher()"), "z.py": def("one", "refund()", "step()", "voucher()") + def("two", "pass"),
		}},
		imported: {report("checkout_cart is slow", "It takes a minute."), tree{
			"cart.py": "import z\n" + def("checkout_cart", "pass"), "a.py": "# slow", "z.py": "# slow",
		}},
		called: {report("checkout_cart is slow", "It takes a minute."), tree{
			"cart.py": def("checkout_cart", "charge()"),
			"a.py":    def("notify", "pass") + def("slow", "pass"), "z.py": def("charge", "pass") + def("slow", "pass"),
		}},
	}
}

func blockCases() map[signal]rankingCase {
	one := func(question string, blocks ...string) rankingCase {
		return rankingCase{question, tree{"shop.py": strings.Join(blocks, "")}}
	}
	return map[signal]rankingCase{
		blockText: one("late refund", def("a", "log('refund')"), def("z", "log('refund refund')")),
		blockCode: one("late refund", def("a", "log('refund')"), def("z", "refund()")),
		blockName: one("late refund", "class A:\n    def pay(): Refund\n", "class Z:\n    def refund(): Pay\n"),
		blockContainer: one("save an invoice",
			"class Order:\n    def save(): pass\n", "class ZInvoice:\n    def save(): pass\n"),
		blockDefined: one("what is wrong with netTotal",
			"class A:\n  def net_total():\n    "+strings.Repeat("net.total\n    ", 9)+"\n", "class Z:\n    def netTotal(): pass\n"),
		blockMentioned: one("changes to max_size", def("a", "max.size"), def("z", "max_size")),
		blockPointedAt: one("what happens at shop.py:5", def("a", "shop()"), def("z", "pass")),
		blockQuotes:    one("card expired today", def("a", "fail('today expired card')"), def("z", "fail('card expired today')")),
		blockPhrases:   one("gift card", def("a", "gift(some, other, words, card)"), def("z", "gift(card, some, other, words)")),
		blockCalled:    one("checkout_cart is slow", def("checkout_cart", "z()"), def("a", "slow()"), def("z", "slow()")),
		blockSize:      one("late refund", def("a", "refund()"), def("z", "refund()", filler(8))),
	}
}

// isRight reports whether the wanted file or function comes before its rivals. The one
// that the question names, in the cases where evidence flows from it, is no rival.
func isRight(hits []Hit) bool {
	for _, h := range hits {
		if h.Name != "checkout_cart" {
			return strings.ContainsAny(h.Path+h.Name, "zZ")
		}
	}
	return false
}

func (c rankingCase) run(t *testing.T, change func(*searcher)) []Hit {
	listed, err := files.List(t.Context(), write(t, c.files), nil)
	if err != nil {
		t.Fatal(err)
	}
	s := newSearcher(listed, c.question)
	change(s)
	result, err := s.run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result.Hits
}

func TestEverySignalDecidesACase(t *testing.T) {
	ofFiles, ofBlocks := fileCases(), blockCases()
	for sig := range signalCount {
		c, has := ofFiles[sig]
		if !has {
			c = ofBlocks[sig]
		}
		t.Run(fmt.Sprint(sig), func(t *testing.T) {
			if hits := c.run(t, func(*searcher) {}); !isRight(hits) {
				t.Errorf("%q is ranked wrongly: %+v", c.question, hits)
			}
			if isRight(c.run(t, func(s *searcher) { s.weights[sig] = 0 })) {
				t.Errorf("%q is ranked rightly without its signal, so it does not test it", c.question)
			}
		})
	}
}

func TestReportsAreReadByTheirParts(t *testing.T) {
	handler := def("save", "open(path)") + def("load", "read(path)")
	for name, c := range map[string]rankingCase{
		"the title outweighs the body": {report("Refund fails", "The voucher is new."), tree{"a.py": "voucher", "z.py": "refund"}},
		"an issue form's own words do not count": {
			report("It fails", "<!-- Describe your setup: which browser, which browser plugin? -->\n### Browser\nThe refund is late."),
			tree{"a.py": "browser", "z.py": "refund"},
		},
		"the words of any report do not count": {report("Fix a refund bug", "It is late."), tree{"fix.py": "fix bug", "z.py": "refund"}},
		"the word test does not lift tests": {
			report("Refund test fails", "My test of a refund fails."), tree{"test_refund.py": def("test_refund", "refund()"), "z.py": def("refund", "pass")},
		},
		"catalogues and changelogs lose": {report("Refund is late", `It says "your refund is on its way".`), tree{
			"de.po": `msgid "your refund is on its way"`, "CHANGELOG.md": "Refund is late: your refund is on its way", "z.py": `say("refund on its way")`,
		}},
		"a short question gets the test that it spells out": {"what is in tests/z.py", tree{"tests/z.py": "pass", "tests.txt": "py tests"}},
		"a Python frame from another version": {
			report("Crash", "Traceback (most recent call last):\n  File \"C:\\lib\\shop\\store.py\", line 1, in z\nOSError"),
			tree{"shop/store.py": handler + def("z", "pass")},
		},
		"a Go panic": {
			"panic: boom\n\ngoroutine 1 [running]:\nm/z.Run()\n\t/home/u/m/z/run.go:2 +0x1d\nm/a.Run()\n\t/home/u/m/a/run.go:2 +0x2f",
			tree{"a/run.go": "package a\nfunc Run() {}", "z/run.go": "package z\nfunc Run() {}"},
		},
		"a frame in compiled TypeScript": {
			report("Crash", "TypeError: boom\n    at run (/app/node_modules/shop/dist/z.js:70:3)\n    at run (/app/node_modules/shop/dist/a.js:9:1)"),
			tree{"src/a.ts": "function run() {}", "src/z.ts": "function run() {}"},
		},
		"a Rust panic": {
			report("Crash", "thread 'main' panicked at src/store.rs:2:9:\nboom"), tree{"src/store.rs": "fn a() {}\nfn z() {}\n"},
		},
		"a link to a line": {
			report("Wrong result", "See https://example.com/u/shop/blob/main/shop/store.py#L8"), tree{"shop/store.py": handler + def("z", "pass")},
		},
	} {
		if hits := c.run(t, func(*searcher) {}); !isRight(hits) {
			t.Errorf("%s: got %+v", name, hits)
		}
	}
}

func TestEvidenceReachesAFileWithNoWordOfTheQuestion(t *testing.T) {
	c := rankingCase{report("checkout_cart is slow", "It takes a minute."), tree{
		"api/cart.py": "from core.z import charge\n" + def("checkout_cart", "charge()"),
		"core/z.py":   def("unused", "pass") + def("charge", "pass"), "api/other.py": def("other", "pass"),
	}}
	if hits := c.run(t, func(*searcher) {}); len(hits) != 2 || hits[1].Name != "charge" {
		t.Errorf("got %+v", hits)
	}
}

func TestALongFunctionIsCutAroundItsBestLines(t *testing.T) {
	c := rankingCase{"late refund", tree{"a.py": def("run", filler(300), "refund(late)", filler(300))}}
	if h := c.run(t, func(*searcher) {})[0]; h.Focus != 302 || h.Start > 302 || h.End < 302 || h.End-h.Start+1 != longestHit {
		t.Errorf("got lines %d to %d, around %d", h.Start, h.End, h.Focus)
	}
}

func TestADirectiveIsNoCommentOfTheNext(t *testing.T) {
	c := rankingCase{"MAX_ITEMS", tree{"a.h": "#define MIN 1\n/* the most */\n#define MAX_ITEMS 9\n"}}
	if h := c.run(t, func(*searcher) {})[0]; h.Start != 2 || h.End != 3 {
		t.Errorf("got lines %d to %d", h.Start, h.End)
	}
}
