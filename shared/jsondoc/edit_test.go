package jsondoc

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustRead(t interface{ Fatal(...any) }, text string) Node {
	node, err := Read(text)
	if err != nil {
		t.Fatal(err, "in", text)
	}
	return node
}

func TestSetChangesOnlyWhatDiffers(t *testing.T) {
	const file = "{\n    \"ports\": [80, 443],\n\n    \"tasks\": [\n        {\"id\": 1, \"done\": false},\n        {\"id\": 2, \"done\": false}\n    ],\n    \"none\": [ ]\n}"
	for _, c := range []struct{ patch, old, want string }{
		{`{"ports":[80,443],"none":[]}`, "", ""},
		{`{"ports":[22,80,443]}`, "[80, 443]", "[22, 80, 443]"},
		{`{"ports":[443]}`, "[80, 443]", "[443]"},
		{`{"ports":null}`, "\"ports\": [80, 443],\n\n    ", ""},
		{`{"tasks":[{"id":1,"done":false},{"id":2,"done":true}]}`, `2, "done": false`, `2, "done": true`},
		{`{"none":[1]}`, "[ ]", "[\n        1\n    ]"},
		{`{"new":{"a":1}}`, "[ ]", "[ ],\n    \"new\": {\n        \"a\": 1\n    }"},
	} {
		object := parse(t, file)
		object.Merge(parse(t, c.patch))
		got, err := object.Format()
		if want := strings.Replace(file, c.old, c.want, 1); err != nil || string(got) != want {
			t.Errorf("%s: got %v\n%s\nwant\n%s", c.patch, err, got, want)
		}
	}
}

// drawText spells a value with any white space between its tokens.
func drawText(t *rapid.T, value any) string {
	compact, _ := Marshal(value)
	gap := rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", "\n\n  "})
	var text strings.Builder
	for _, r := range string(compact) {
		if strings.ContainsRune("{}[],:", r) {
			text.WriteString(gap.Draw(t, "before") + string(r) + gap.Draw(t, "after"))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestSetGivesTheValueInAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := []any{drawObject(t, 2), drawObject(t, 1), 1.5}
		wanted := rapid.Permutation([]any{old[0], drawObject(t, 2), 1.5, "x"}).Draw(t, "order")
		text := drawText(t, old)
		if same := mustRead(t, text).Set(mustRead(t, drawText(t, old))); same != text {
			t.Fatalf("%q became %q", text, same)
		}
		var got any
		edited := mustRead(t, text).Set(mustRead(t, drawText(t, wanted)))
		if err := Unmarshal([]byte(edited), &got); err != nil || !reflect.DeepEqual(got, any(wanted)) {
			t.Fatalf("got %q, %v; want %v", edited, err, wanted)
		}
	})
}

func TestRemoveUndoesAnInsertAtTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object := drawObject(t, 2)
		object["first"] = true
		text := drawText(t, object)
		root := mustRead(t, text)
		grown := mustRead(t, root.Insert(root.Len(), "new", `{"a":[1]}`))
		if got := grown.Remove(func(n Node) bool { return n.Name() == "new" }); got != text || !grown.Member("new").IsLast() {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestJSONCHasCommentsAndTrailingCommas(t *testing.T) {
	const file = "\ufeff// top\r\n{\"paths\": [\"src/**/*\", \"a\\\"//b\", /* , ] */], /*/ two\nlines */\n\"paths2\": [],// end\n}"
	var got struct {
		Paths []string `json:"paths"`
	}
	if err := UnmarshalJSONC([]byte(file), &got); err != nil || !reflect.DeepEqual(got.Paths, []string{"src/**/*", `a"//b`}) {
		t.Errorf("got %q, %v", got.Paths, err)
	}
	if err := UnmarshalJSONC([]byte("/* a\nb */\n{\"paths\": 1}"), &got); err == nil || !strings.HasPrefix(err.Error(), "line 3:") {
		t.Errorf("got %v, want an error at line 3", err)
	}
}
