-- The functions that keep the history of one shard, for history.lua and edit.lua.
--
-- KEYS[#KEYS - 1]  a hash of the entries, by their ids
-- KEYS[#KEYS]      their index: three members for each entry, which sort as bytes
--
-- entry   = format(1) time(8) retention(8) recordIdLength(2) recordId body
-- members = 't' time id | 'r' recordIdLength recordId time id | 'x' expiry(8) id
local entries, entryIndex = KEYS[#KEYS - 1], KEYS[#KEYS]

local function membersOf(id, entry)
  local at, retention, length = struct.unpack('>i8i8I2', entry, 2)
  local position = string.sub(entry, 2, 9) .. id
  return 't' .. position,
    'r' .. string.sub(entry, 18, 19 + length) .. position,
    'x' .. struct.pack('>i8', at + retention) .. id
end

-- Returns the entry that has this id or else the new one, with its time filled in; or nil if the stored one is in an
-- unknown format. It reads both keys, so that a key of the wrong type stops the script before anything is written.
local function entryToStore(id, entry)
  redis.call('ZCARD', entryIndex)
  local stored = redis.call('HGET', entries, id)
  if stored then return string.byte(stored) == 1 and stored or nil end
  if struct.unpack('>i8', entry, 2) ~= 0 then return entry end
  return struct.pack('>Bi8', 1, now) .. string.sub(entry, 10)
end

-- Writes even an entry that is there, because WAIT covers only what precedes this connection's last write.
local function storeEntry(id, entry)
  local byTime, byRecord, byExpiry = membersOf(id, entry)
  redis.call('HSET', entries, id, entry)
  redis.call('ZADD', entryIndex, 0, byTime, 0, byRecord, 0, byExpiry)
end
