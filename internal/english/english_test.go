package english

import "testing"

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0, "day"), "0 days"}, {Count(1, "day"), "1 day"}, {Count(1_002_030, "row"), "1,002,030 rows"},
		{And(nil), ""}, {And([]string{"a"}), "a"}, {And([]string{"a", "b"}), "a and b"}, {Or([]string{"a", "b", "c"}), "a, b or c"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
