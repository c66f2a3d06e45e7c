package search_test

import "testing"

func TestAWordIsFoundInEachScript(t *testing.T) {
	x := newIndex(t)
	x.add("ko", "", `{"a":"주문을 취소해주세요 5521번"}`)
	x.add("km", "", `{"a":"ការបញ្ជាទិញត្រូវបានលុបចោល"}`)
	x.add("lo", "", `{"a":"ຍົກເລີກຄຳສັ່ງຊື້"}`)
	x.add("my", "", `{"a":"အော်ဒါကိုပယ်ဖျက်ပါ"}`)
	x.add("work", "", `{"a":"काम की किताब। ज़रूर ४२"}`)
	x.add("less", "", `{"a":"कम कातिब"}`)
	x.add("ta", "", `{"a":"பணம் வந்தது"}`)
	x.expect(map[string]string{
		"주문": "ko", "취소": "ko", "주문을": "ko", "5521": "ko", "5521번": "ko", "\u110c\u116e\u1106\u116e\u11ab": "ko", "문주": "", "주무": "",
		"បញ្ជាទិញ": "km", "លុប": "km", "លប": "", "ຄຳສັ່ງ": "lo", "အော်ဒါ": "my",
		"काम": "work", "कम": "less", "किताब": "work", "कातिब": "less", "जरूर": "work", "४२": "work", "क": "", "பணம்": "ta", "பணமா": "",
	})
}

func TestTheseScriptsAreStillFoundInRelease1sIndex(t *testing.T) {
	x := newIndex(t)
	x.add("old", "", `{}`)
	// Release 1 took Korean apart into letters, and cut Hindi at its vowels.
	x.Run(`INSERT INTO search_v1 (rowid, words) SELECT seq, '` + "\u110c\u116e\u1106\u116e\u11ab\u110b\u1173\u11af क त ब" + `' FROM events`)
	x.expect(map[string]string{"주문을": "old", "주문": "old", "किताब": "old", "취소": ""})
}
