package relation

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Question{
		"what calls getCompletions?":                     {Callers, "getCompletions"},
		"Who uses the `Cart.Total()` method":             {Callers, "Cart.Total"},
		"which functions call tax::apply in this repo?":  {Callers, "tax::apply"},
		"show me all callers of round_price":             {Callers, "round_price"},
		"where is Total called from?":                    {Callers, "Total"},
		"which tests cover Total?":                       {Tests, "Total"},
		"what unit tests exercise the function Total":    {Tests, "Total"},
		"is Total tested?":                               {Tests, "Total"},
		"how does Pay flow?":                             {Flow, "Pay"},
		"what does Pay call":                             {Flow, "Pay"},
		"how does an incoming request flow to a handler": {Flow, ""},
		"what calls the payment service at night":        {},
		"tests of price rounding":                        {},
		"stack overflow in the parser":                   {},
		"Total":                                          {},
	} {
		got, isRelation := Parse(text)
		if isRelation != (want != Question{}) || (isRelation && got != want) {
			t.Errorf("%q: got %+v, %t; want %+v", text, got, isRelation, want)
		}
	}
}
