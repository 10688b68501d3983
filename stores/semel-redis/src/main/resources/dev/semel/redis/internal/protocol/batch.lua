-- Runs a batch of commands with records.lua. Redis runs nothing else meanwhile, so each is atomic.
--
-- ARGV[2]  claims(1) distinct(1) commands: that many leading commands are about different records, and start with that
--          many claims of unfinished ones
-- KEYS[i], ARGV[i + 1]  the record that a command is about, and the body that it writes, if any
-- ARGV[#ARGV]  how many replicas the caller will wait for
--
-- Replies with the time and one answer for each command. It stops early when the reply has grown large, and the caller
-- sends the rest again.
local LARGE_REPLY = 1048576
local keys, bodies, commands, reply = KEYS, ARGV, ARGV[2], {now}
local claims, distinct = byte(commands, 1, 2)
local newRecord = encode('>Bi8', 1, now)

-- WAIT covers only what precedes this connection's last write. Two that cancel out make it cover all that is read here.
if ARGV[#ARGV] ~= '0' then
  call('ZADD', index, 0, '')
  call('ZREM', index, '')
end

-- Stores all the leading claims with one call, or none of them if any of their keys exists.
local function claimTogether()
  local arguments, ends = {}, {}
  for i = 1, claims do
    ends[i] = deadlines[decode('>i8', commands, 17 * i - 13)].bytes
    arguments[2 * i - 1], arguments[2 * i] = keys[i + 1], newRecord .. ends[i] .. bodies[i + 2]
  end
  if try('MSETNX', unpack(arguments)) ~= 1 then return end
  for i = 1, claims do
    addToIndex(ends[i], keys[i + 1])
    reply[i + 1] = WRITTEN
  end
end
if claims > 1 and not full then claimTogether() end

local size = 0
for i = #reply + 1, #keys do
  if i > distinct + 1 then updateIndex() end
  local key, at, result = keys[i], 17 * i - 31, nil
  local verb, term, high, low = decode('>Bi8i4i4', commands, at)
  if verb == CLAIM then result = insert(key, newRecord, deadlines[term], bodies[i + 1])
  elseif verb <= REMOVE then result = change(key, verb, term, high, low, bodies[i + 1])
  elseif verb == READ then result = answer(try('GET', key))
  elseif verb == LIST then result = list(key, sub(commands, at + 9, at + 16))
  elseif verb == PUT then
    -- A copy has its deadline in place of the term, and its creation time in place of the expected stamp.
    result = insert(key, '\1' .. sub(commands, at + 9, at + 16), deadlines[term - now], bodies[i + 1])
    if type(result) == 'string' then result = NOTHING end
  end
  reply[i] = result
  if result ~= WRITTEN and type(result) == 'string' then
    size = size + #result
    if size > LARGE_REPLY then break end
  end
end
updateIndex()
return reply
