" Vim takes a .rules file for Snort's (hog) unless it is udev's, polkit's or the like. Those keep their type.
autocmd BufRead,BufNewFile *.rules if &filetype =~# '^\%(hog\)\=$' | setlocal filetype=rewrite | endif
