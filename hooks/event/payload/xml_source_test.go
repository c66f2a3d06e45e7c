package payload

import (
	"encoding/json"
	"encoding/xml"
	"reflect"
	"strings"
	"testing"
)

func TestALongXMLTextReadsAsItDoesInOnePiece(t *testing.T) {
	type texts struct{ A, B, C string }
	const plain, data = "a&amp;é\r\n★]&#x41;]]x>", "<é&\r\n]]]x>★"
	for shift := range len(plain) {
		lead := strings.Repeat("x", shift+1)
		body := []byte("<e><A>" + lead + strings.Repeat(plain, 7000) + "</A><B>b<![CDATA[" + lead + strings.Repeat(data, 10_000) +
			"]]>after</B><C>c</C></e>")
		var want struct{ E texts }
		if err := xml.Unmarshal(body, &want.E); err != nil {
			t.Fatal(err)
		}
		doc, err := Read(body, "text/xml")
		if err != nil {
			t.Fatalf("shifted by %d: %v", shift, err)
		}
		var got struct{ E texts }
		if err := json.Unmarshal(doc.json, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("shifted by %d, the texts differ (%v)", shift, err)
		}
	}
}
