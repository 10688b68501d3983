-- Reads, initializes or adds to one counter. Redis runs nothing else meanwhile, so the value read is the one written.
--
-- KEYS[1]  a hash of format and value
-- ARGV     the time at which the caller gives up, verb, number
--
-- Replies with the time, a status and the value. The value stays a string, because a Lua number has only 53 bits.
local key, verb, number = KEYS[1], ARGV[2], ARGV[3]
local format = redis.call('HGET', key, 'format')
if format and format ~= '1' then return {now, UNREADABLE} end
if verb == 'read' then return {now, NOTHING, redis.call('HGET', key, 'value')} end

redis.call('HSET', key, 'format', '1')
if verb == 'initialize' then
  redis.call('HSETNX', key, 'value', number)
else
  local sum = redis.pcall('HINCRBY', key, 'value', number)
  if type(sum) == 'table' then
    return string.find(sum.err, 'overflow') and {now, NOTHING} or sum
  end
end
return {now, WRITTEN, redis.call('HGET', key, 'value')}
