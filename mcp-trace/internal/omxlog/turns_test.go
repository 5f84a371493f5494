package omxlog

import (
	"testing"

	"github.com/tidwall/gjson"

	"omx/shared/jsondoc"
)

func FuzzFieldAgreesWithAParser(f *testing.F) {
	for _, line := range []string{
		`{"type":"a"}`, `{"turn_type":"a","type":"b"}`, `{",\"type":"a"}`, `{"a":"\",\"type\":\"b","type":"c\\","d":"e"}`,
		`{"type":"가\n\u00e9\"","a":"b"}`, `{"type": "a"}`, `{"a":{ "b":1,"type":"inner"},"c":"d"}`, `{"type":null,"a":"b"}`,
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := TurnLine{text: text, flat: isFlat(text)}.field("type")
		if _, err := jsondoc.Parse([]byte(text)); err == nil && got != gjson.Get(text, "type").Str {
			t.Errorf("the type of %s: got %q", text, got)
		}
	})
}
