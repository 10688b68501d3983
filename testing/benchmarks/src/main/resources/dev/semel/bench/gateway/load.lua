-- The requests of the gateway benchmark. Arguments: TRAFFIC SERIES STORED checked|counted [SHAPE]
-- All of one shape are the same size and cost wrk the same to make: a keyless one carries its key in a header that means nothing.

local STORED_SERIES = 0
local MIB = 1024 * 1024

local traffic, series, stored, before, after, responseBytes
local made, created = 0, 0

local function scramble(x)
  for _ = 1, 3 do
    x = bit.tobit(bit.bxor(x, bit.rshift(x, 15)) * 40503 + 1)
  end
  return x
end

-- Shaped like a UUID. The start scatters it over the index, and the end makes it unique.
local function key(ofSeries, number)
  local random = scramble(number + scramble(ofSeries))
  return bit.tohex(random) .. "-" .. bit.tohex(scramble(random), 4) .. "-4000-8000-"
    .. bit.tohex(ofSeries, 4) .. bit.tohex(number)
end

local function payment(ofSeries, number)
  return before .. key(ofSeries, number) .. after
end

local requests = {
  first = function() return payment(series, made) end,
  keyless = function() return payment(series, made) end,
  replay = function() return payment(STORED_SERIES, math.random(stored)) end,
  -- wrk may throw away the first request, and cannot be told to send no more after the last.
  fill = function()
    if made == 1 or made > stored + 1 then return wrk.format("GET", "/idle") end
    return payment(STORED_SERIES, made - 1)
  end,
}

local function exit(status, message)
  print(message)
  os.exit(status)
end

local function check(status, headers, body)
  if traffic == "fill" and status == 204 then return end
  local replayed = headers["Idempotent-Replayed"] == "true"
  if status ~= 201 or #body ~= responseBytes or replayed ~= (traffic == "replay") then
    exit(1, string.format("unexpected: status %d, replayed %s, %s", status, tostring(replayed), body:sub(1, 500)))
  end
  created = created + 1
  if traffic == "fill" and created == stored then exit(0, "filled") end
end

-- An order of 1 MiB, in about 12,000 items.
local function largeOrder()
  local items, bytes = {}, 0
  while bytes < MIB do
    local n = #items + 1
    items[n] = string.format('{"sku":"%s","quantity":%d,"price":%d.99,"gift":false}', key(0, n), n % 7 + 1, n % 500)
    bytes = bytes + #items[n] + 1
  end
  return '{"items":[' .. table.concat(items, ",") .. "]}"
end

function init(arguments)
  traffic, series, stored = arguments[1], tonumber(arguments[2]), tonumber(arguments[3])
  math.randomseed(series)
  local headers = {
    ["Authorization"] = "Bearer 0123456789abcdef0123456789abcdef",
    ["Content-Type"] = "application/json",
    [traffic == "keyless" and "Correlation-Key" or "Idempotency-Key"] = "@",
  }
  local body = '{"amount":1999,"currency":"eur","customer":"cus_4QFOF3xrvBT2nU"}'
  local path, shape = "/payments", arguments[5]
  responseBytes = 200
  if shape == "large_request" then body = largeOrder() end
  if shape == "large_response" then path, responseBytes = "/reports", MIB end
  before, after = wrk.format("POST", path, headers, body):match("(.*)@(.*)")
  -- Reading responses slows wrk, which would blur the ratios. It counts every status from 400 up by itself.
  if arguments[4] == "checked" then response = check end
end

function request()
  made = made + 1
  return requests[traffic]()
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format("turn %d %d %d %d", summary.requests, summary.duration, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
