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
