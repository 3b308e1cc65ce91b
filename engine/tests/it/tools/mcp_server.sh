# An MCP server whose tools do what they are named for. Its notes go into the working folder.
echo $$ >> starts
eval "$PRELUDE"
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
while read -r line; do
  printf '%s\n' "$line" >> heard
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*)
      answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
    *'"tools/list"'*) answer "{\"tools\":$(cat tools.json)}" ;;
    *'"name":"die"'*) echo "out of mana" >&2; exit 7 ;;
    *'"name":"hang"'*) ;;
    *'"name":"env"'*) answer "{\"content\":[{\"type\":\"text\",\"text\":\"$API_TOKEN,$GIVEN,$CARGO_PKG_NAME\"}]}" ;;
    *'"tools/call"'*) answer '{"content":[{"type":"text","text":"done"}]}' ;;
  esac
done
eval "$EPILOGUE"
