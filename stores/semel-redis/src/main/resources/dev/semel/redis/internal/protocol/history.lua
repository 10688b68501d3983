-- Adds, reads or purges history entries with entries.lua. Redis runs nothing else meanwhile, so each is atomic.
--
-- ARGV  the time at which the caller gives up, then: 'add', id, entry | 'read', ids | 'purge', limit
--
-- Replies with the time and a status, and then the entries that it read or the number that it purged.
local verb = ARGV[2]
if verb == 'read' then
  return {now, NOTHING, redis.call('HMGET', entries, unpack(ARGV, 3, #ARGV - 1))}
end

if verb == 'add' then
  local entry = entryToStore(ARGV[3], ARGV[4])
  if not entry then return {now, UNREADABLE} end
  storeEntry(ARGV[3], entry)
  return {now, WRITTEN}
end

local expired = redis.call('ZRANGEBYLEX', entryIndex, '[x', '(x' .. struct.pack('>i8', now + 1), 'LIMIT', 0, ARGV[3])
for _, member in ipairs(expired) do
  local id = string.sub(member, 10)
  local entry = redis.call('HGET', entries, id)
  if entry and string.byte(entry) ~= 1 then return {now, UNREADABLE} end
  if entry then redis.call('ZREM', entryIndex, membersOf(id, entry)) else redis.call('ZREM', entryIndex, member) end
  redis.call('HDEL', entries, id)
end
return {now, WRITTEN, #expired}
