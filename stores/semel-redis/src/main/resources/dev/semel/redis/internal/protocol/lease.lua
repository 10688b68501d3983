-- Acquires, renews or releases one lease. Redis runs nothing else meanwhile, so the check and the write are atomic.
--
-- KEYS[1]  a hash of format, holder, deadline, token and mark
-- ARGV     the time at which the caller gives up, verb, holder, token, term, mark
--
-- Replies with the time and a status, and after an acquisition with the token and the mark. Holders and marks stay
-- strings, because a Lua number has only 53 bits; marks are padded with zeros, so that they compare as text.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if now >= tonumber(ARGV[1]) then return {now} end

local NOTHING, WRITTEN, UNREADABLE = 0, 1, 3
local key, verb, caller, quoted, term, newMark = KEYS[1], unpack(ARGV, 2)
local format, holder, deadline, token, mark =
  unpack(redis.call('HMGET', key, 'format', 'holder', 'deadline', 'token', 'mark'))
if format and format ~= '1' then return {now, UNREADABLE} end
mark = mark or string.rep('0', 19)

if holder == caller and (verb ~= 'renew' or token == quoted) then
  -- A full server lets a script go on writing after a removal, so a holder can still renew there.
  redis.call('HDEL', key, 'holder')
  if verb == 'release' then return {now, WRITTEN} end
elseif verb ~= 'acquire' or (holder and tonumber(deadline) > now) then
  return {now, NOTHING}
else
  -- Never below the clock's microseconds, so that tokens go on growing after the server has lost its data.
  token = string.format('%d', math.max((token or 0) + 1, time[1] * 1000000 + time[2]))
end

if newMark > mark then mark = newMark end
redis.call('HSET', key,
  'format', '1', 'holder', caller, 'deadline', string.format('%d', now + term), 'token', token, 'mark', mark)
return {now, WRITTEN, token, mark}
