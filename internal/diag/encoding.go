package diag

import "strings"

// CheckEncoding returns an Error that names the cause if src, the content of file, is UTF-16,
// as Windows PowerShell's > writes it. Such a file starts with a byte-order mark or, since
// each of our formats starts in ASCII, has a zero in one of its first two bytes.
func CheckEncoding(file, src string) error {
	if strings.HasPrefix(src, "\xff\xfe") || strings.HasPrefix(src, "\xfe\xff") || len(src) >= 2 && (src[0] == 0) != (src[1] == 0) {
		return At(file, "", 0, "this file is UTF-16; save it as UTF-8")
	}
	return nil
}
