-- Runs a batch of commands with records.lua. Redis runs nothing else meanwhile, so each is atomic.
--
-- ARGV[2]  the commands, joined
-- KEYS[i], ARGV[i + 1]  the record that a command is about, and the body that it writes, if any
-- ARGV[#ARGV]  how many replicas the caller will wait for
--
-- Replies with the time and one answer for each command. It stops early when the reply has grown large, and the caller
-- sends the rest again.
local LARGE_REPLY = 1048576
local newRecord = encode('>Bi8', 1, now)

-- WAIT covers only what precedes this connection's last write. Two that cancel out make it cover all that is read here.
if ARGV[#ARGV] ~= '0' then
  call('ZADD', index, 0, '')
  call('ZREM', index, '')
end

local keys, bodies, commands, reply, size = KEYS, ARGV, ARGV[2], {now}, 0
for i = 2, #keys do
  local key, result = keys[i], nil
  local verb, term, expected = decode('>Bi8c8', commands, 1 + 17 * (i - 2))
  if verb == CLAIM then result = insert(key, newRecord, deadlines[term], bodies[i + 1])
  elseif verb <= REMOVE then result = change(key, verb, term, expected, bodies[i + 1])
  elseif verb == READ then result = answer(try('GET', key))
  elseif verb == LIST then result = list(key, expected)
  elseif verb == PUT then
    -- A copy has its deadline in place of the term, and its creation time in place of the expected stamp.
    result = insert(key, '\1' .. expected, deadlines[term - now], bodies[i + 1])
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
