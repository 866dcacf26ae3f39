models:
  local:
    api: openai-compatible
    baseUrl: http://127.0.0.1:8080/v1

connectors:
  shop:
    command: node
    args: [shop.js]
    reads: [find_order]
