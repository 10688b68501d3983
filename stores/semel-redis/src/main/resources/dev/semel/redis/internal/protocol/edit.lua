-- Changes one record, even a completed one, and adds its history entry. Redis runs nothing else meanwhile, and the
-- history is in the record's shard, so the two are atomic on a cluster too.
--
-- KEYS[2]  the record
-- ARGV     the time at which the caller gives up, a batch of one command, body, the entry's id, the entry (empty for none)
local verb, term, high, low = decode('>Bi8i4i4', ARGV[2], 3)
local entry = ARGV[5] ~= '' and entryToStore(ARGV[4], ARGV[5])
if entry == nil then return {now, UNREADABLE} end

local result = change(KEYS[2], verb, term, high, low, ARGV[3], true)
updateIndex()
if entry and result == WRITTEN then storeEntry(ARGV[4], entry) end
return {now, result}
