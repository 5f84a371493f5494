package jsondoc

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parse(t interface{ Fatal(...any) }, text string) *Object {
	object, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAnEditKeepsTheRestOfTheFile(t *testing.T) {
	const file = "{\r\n\t\"z\": 9007199254740993,\r\n\t\"cut\": \"\\ud83d <\\u00e9>\",\r\n\t\"a\": {\r\n\t\t\"n\": 1.50\r\n\t}\r\n}\r\n"
	object := parse(t, "\xef\xbb\xbf"+file)
	object.Merge(parse(t, `{"a":{"m":true}}`))
	got, err := object.Format()
	if want := strings.Replace(file, "1.50", "1.50,\r\n\t\t\"m\": true", 1); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestParseNamesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "line 1: it is empty",
		"[]":                                 "line 1: it is not a JSON object",
		"{\n\"a\": [1,\n":                    "the JSON is cut short",
		"{\n\"a\": 1,\n<<<<<<< HEAD\n}":      "line 3: it has a merge conflict marker",
		"{\n\"a\": 1,\n\"a\": 2}":            `line 3: the key "a" occurs twice`,
		"{}\n{}":                             "line 2: more text follows",
		"{\n// note\n}":                      "line 2: invalid character '/'",
		`{"a":` + strings.Repeat("[", 1<<20): "nested more than 100 deep",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestUnmarshalFileNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\xef\xbb\xbf[1,\r\n\"2\"]": `line 2: the value at "/1" has the wrong type`,
		"[1,\n2,\n":                 "line 3: the JSON is cut short",
		"[\n<<<<<<< HEAD\n]":        "line 2: it has a merge conflict marker",
	} {
		if err := UnmarshalFile([]byte(text), new([]int)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// mergePatch is the pseudocode of RFC 7386.
func mergePatch(target, patch any) any {
	changes, ok := patch.(map[string]any)
	if !ok {
		return patch
	}
	result, ok := target.(map[string]any)
	if !ok {
		result = map[string]any{}
	}
	for name, value := range changes {
		if value == nil {
			delete(result, name)
		} else {
			result[name] = mergePatch(result[name], value)
		}
	}
	return result
}

func drawObject(t *rapid.T, depth int) map[string]any {
	object := map[string]any{}
	for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "가", `"`}), 0, 4).Draw(t, "names") {
		object[name] = rapid.SampledFrom([]any{nil, true, 1.5, "x", []any{nil}}).Draw(t, "leaf")
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			object[name] = drawObject(t, depth-1)
		}
	}
	return object
}

func TestMergeFollowsRFC7386(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		target, patch := drawObject(t, 3), drawObject(t, 3)
		targetText, _ := Marshal(target)
		patchText, _ := Marshal(patch)
		object := parse(t, string(targetText))
		object.Merge(parse(t, string(patchText)))
		var got any
		if err := Unmarshal(object.Value(), &got); err != nil || !reflect.DeepEqual(got, mergePatch(target, patch)) {
			t.Fatalf("%s merged with %s gave %s, %v", targetText, patchText, object.Value(), err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("{\r\n \"a\": [1, {\"b\": null}]\r\n}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		object, err := Parse(data)
		if err != nil {
			return
		}
		text, err := object.Format()
		if err != nil || !Equal(parse(t, string(text)).Value(), object.Value()) {
			t.Errorf("%q was written as %q, %v", data, text, err)
		}
	})
}
