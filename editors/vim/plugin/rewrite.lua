-- Starts one language server for all rules files. Vim does not read this file; Neovim does, from 0.7 on.
local client
vim.api.nvim_create_autocmd('FileType', {
  pattern = 'rewrite',
  callback = function(event)
    local config = { name = 'rewrite', cmd = { vim.g.rewrite_program or 'rewrite', 'lsp' }, root_dir = vim.fn.getcwd() }
    if vim.lsp.start then
      vim.lsp.start(config)
      return
    end
    client = client or vim.lsp.start_client(config)
    vim.lsp.buf_attach_client(event.buf, client)
    vim.bo[event.buf].omnifunc = 'v:lua.vim.lsp.omnifunc'
  end,
})
