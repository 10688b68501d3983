-- Finds out whether the server takes writes, and whether it is full.
--
-- KEYS[1]  the shard's index of unfinished records
local call, try, index = redis.call, redis.pcall, KEYS[1]

-- Redis judges a script by its first write, so make one that changes nothing. A replica or a failing disk stops us
-- here. A full server refuses it too, but lets everything through after a removal: that is how records and leases
-- that are already held can still be renewed and end.
local probe = try('ZADD', index, 'XX', '0', '')
local full = type(probe) == 'table'
if full then
  if not string.find(probe.err, 'OOM') then return probe end
  call('ZREM', index, '')
end
