package diag

import "strings"

// CheckEncoding returns an Error that names the cause if src, the content of file, is UTF-16,
// as Windows PowerShell's > writes it, or UTF-32. Such a file starts with a byte-order mark or,
// since each of our formats starts in ASCII, has a zero in one of its first two bytes. So that
// formatting cannot change the answer, those are also counted from after any white space.
func CheckEncoding(file, src string) error {
	start := strings.TrimPrefix(src, "\x00\x00") // big-endian UTF-32 is UTF-16 after two zeros
	if strings.HasPrefix(src, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") || startsWide(start) || startsWide(strings.TrimLeft(start, " \t\r\n")) {
		return At(file, "", 0, "this file is UTF-16 or UTF-32; save it as UTF-8")
	}
	return nil
}

func startsWide(text string) bool { return len(text) >= 2 && (text[0] == 0) != (text[1] == 0) }
