-- Runs a batch of commands on leases. Redis runs nothing else meanwhile, so each check and its write are atomic.
--
-- KEYS[i]  after the first: a hash of format, holder, deadline, token and mark
-- ARGV     the time at which the caller gives up, and for each lease: verb, holder, token, term, mark
--
-- Replies with the time and one list for each command: a status, and after an acquisition or a read the token and the
-- mark. Holders and marks stay strings, because a Lua number has only 53 bits; marks are padded with zeros, so that they
-- compare as text.
local NO_MARK = string.rep('0', 19)

local function run(key, verb, caller, expected, term, newMark)
  local stored = try('HMGET', key, 'format', 'holder', 'deadline', 'token', 'mark')
  local format, holder, deadline, token, mark = unpack(stored)
  local damaged = (holder and not tonumber(deadline)) or (token and not tonumber(token))
  if stored.err or damaged or (format and format ~= '1') then return {UNREADABLE} end
  mark = mark or NO_MARK
  if newMark > mark then mark = newMark end
  local held = holder and tonumber(deadline) > now

  if verb == 'read' then return {NOTHING, token, mark, held and 1 or 0} end
  if verb == 'raise' then
    if full then return {FULL} end
    if tonumber(expected) > tonumber(token or 0) then token = expected end
    call('HSET', key, 'format', '1', 'token', token, 'mark', mark)
    return {WRITTEN}
  end

  if holder ~= caller or (verb == 'renew' and token ~= expected) then
    if verb ~= 'acquire' or held then return {NOTHING} end
    if full then return {FULL} end
    -- Never below the clock's microseconds, so that tokens go on growing after the server has lost its data.
    token = string.format('%d', math.max((token or 0) + 1, time[1] * 1000000 + time[2]))
  elseif verb == 'release' then
    call('HDEL', key, 'holder')
    return {WRITTEN}
  end
  call('HSET', key,
    'format', '1', 'holder', caller, 'deadline', string.format('%d', now + term), 'token', token, 'mark', mark)
  return {WRITTEN, token, mark}
end

local reply = {now}
for i = 2, #KEYS do
  reply[i] = run(KEYS[i], unpack(ARGV, 5 * i - 8, 5 * i - 4))
end
return reply
