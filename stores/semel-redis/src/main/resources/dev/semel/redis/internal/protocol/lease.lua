-- Reads or changes one lease. Redis runs nothing else meanwhile, so the check and the write are atomic.
--
-- KEYS[1]  a hash of format, holder, deadline, token and mark
-- ARGV     the time at which the caller gives up, verb, holder, token, term, mark
--
-- Replies with the time and a status, and after an acquisition or a read with the token and the mark. Holders and marks
-- stay strings, because a Lua number has only 53 bits; marks are padded with zeros, so that they compare as text.
local key, verb, caller, expected, term, newMark = KEYS[1], unpack(ARGV, 2)
local format, holder, deadline, token, mark =
  unpack(redis.call('HMGET', key, 'format', 'holder', 'deadline', 'token', 'mark'))
if format and format ~= '1' then return {now, UNREADABLE} end
mark = mark or string.rep('0', 19)
if newMark > mark then mark = newMark end
local held = holder and tonumber(deadline) > now

if verb == 'read' then return {now, NOTHING, token, mark, held and 1 or 0} end
if verb == 'raise' then
  if tonumber(expected) > tonumber(token or 0) then token = expected end
  redis.call('HSET', key, 'format', '1', 'token', token, 'mark', mark)
  return {now, WRITTEN}
end

if holder == caller and (verb ~= 'renew' or token == expected) then
  -- A full server lets a script go on writing after a removal, so a holder can still renew there.
  redis.call('HDEL', key, 'holder')
  if verb == 'release' then return {now, WRITTEN} end
elseif verb ~= 'acquire' or held then
  return {now, NOTHING}
else
  -- Never below the clock's microseconds, so that tokens go on growing after the server has lost its data.
  token = string.format('%d', math.max((token or 0) + 1, time[1] * 1000000 + time[2]))
end

redis.call('HSET', key,
  'format', '1', 'holder', caller, 'deadline', string.format('%d', now + term), 'token', token, 'mark', mark)
return {now, WRITTEN, token, mark}
