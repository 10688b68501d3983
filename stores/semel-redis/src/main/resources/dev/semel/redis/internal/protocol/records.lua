-- The functions that read and change the records of one shard, for batch.lua, upload.lua and edit.lua.
--
-- KEYS[1]  the shard's index of unfinished records: members are deadline .. id, so they sort as bytes
--
-- command = verb(1) term(8) expected(8)
-- record  = format(1) createdAt(8) deadline(8) body
-- body    = completed(1) stamp(8) headerLength(2) header payload
--
-- Each function answers with a record or a status. A stamp is read as two halves, because a Lua number has only 53 bits.
-- The whole server waits for every call and every new string here, so the usual case comes first and is short.
local CLAIM, REPLACE, REPLACE_UPLOADED, REPLACE_HEADER, REMOVE, READ, LIST, PUT = 1, 2, 3, 4, 5, 6, 7, 8
local SMALL_BODY, MAX_HEAD = 6144, 4124
local call, try = redis.call, redis.pcall
local sub, byte, encode, decode, type = string.sub, string.byte, struct.pack, struct.unpack, type
local index, idStart = KEYS[1], #KEYS[1] + 2

-- Redis judges a script by its first write, so make one that changes nothing. A replica or a failing disk stops us
-- here. A full server refuses it too, but lets everything through after a removal: that is how records that are
-- already claimed can still end.
local probe = try('ZADD', index, 'XX', '0', '')
local full = type(probe) == 'table'
if full then
  if not string.find(probe.err, 'OOM') then return probe end
  call('ZREM', index, '')
end

-- The arguments with which updateIndex will call ZADD and ZREM.
local additions, added, removals, removed = {}, 0, {}, 0

local function addToIndex(deadline, key)
  added = added + 2
  additions[added - 1], additions[added] = '0', deadline .. sub(key, idStart)
end

local function removeFromIndex(deadline, key)
  removed = removed + 1
  removals[removed] = deadline .. sub(key, idStart)
end

-- It removes first, so call it between two commands on one record.
local function updateIndex()
  if removed > 0 then call('ZREM', index, unpack(removals, 1, removed)) end
  if added > 0 then call('ZADD', index, unpack(additions, 1, added)) end
  added, removed = 0, 0
end

-- The commands of a batch have few different terms, so each is worked out once.
local deadlines = setmetatable({}, {__index = function(known, term)
  known[term] = {bytes = encode('>i8', now + term), text = string.format('%d', now + term)}
  return known[term]
end})

local function isUnfinished(record)
  return byte(record, 18) == 0
end

local function answer(record)
  if not record then return NOTHING end
  if type(record) ~= 'string' or #record < 28 or byte(record) ~= 1 then return UNREADABLE end
  return (isUnfinished(record) or decode('>i8', record, 10) > now) and record or NOTHING
end

-- Stores a record unless the key has one. The start is the record's format and creation time.
local function insert(key, start, deadline, body)
  local record = start .. deadline.bytes .. body
  local old
  if full then old = try('GET', key) else old = try('SET', key, record, 'NX', 'GET') end
  if old or full then
    local found = answer(old)
    if found ~= NOTHING then
      if found == UNREADABLE or sub(old, 18, 26) ~= sub(body, 1, 9) then return found end
      -- The same claim again.
      return WRITTEN
    end
    if full then return FULL end
    -- Redis keeps a key through the millisecond of its deadline.
    call('SET', key, record)
  end
  if byte(body) == 0 then addToIndex(deadline.bytes, key) else call('PEXPIREAT', key, deadline.text) end
  return WRITTEN
end

-- Overwrites or deletes a record that has the expected stamp. A negative term keeps the deadline. An uploaded body
-- is given by its key, and if that is missing there is no answer.
local function change(key, verb, term, expectedHigh, expectedLow, body, evenIfCompleted)
  local old = try('GETRANGE', key, '0', '27')
  if old == '' then return NOTHING end
  -- An error is a table, whose length is 0.
  if #old < 28 then return UNREADABLE end
  local format, createdAt, oldDeadline, completed, high, low = decode('>Bc8c8Bi4i4', old)
  if format ~= 1 then return UNREADABLE end
  if high ~= expectedHigh or low ~= expectedLow then return NOTHING end
  if completed ~= 0 and not (evenIfCompleted and answer(old) ~= NOTHING) then return NOTHING end
  if full and (#body > SMALL_BODY or verb == REPLACE_UPLOADED) then return FULL end
  if verb == REPLACE_UPLOADED and call('EXISTS', body) == 0 then return nil end
  removeFromIndex(oldDeadline, key)
  if verb == REMOVE then
    call('DEL', key)
    return WRITTEN
  end
  local deadline = deadlines[term < 0 and decode('>i8', oldDeadline) - now or term]
  local unfinished = byte(verb == REPLACE_UPLOADED and call('GETRANGE', body, '17', '17') or body) == 0
  if unfinished then addToIndex(deadline.bytes, key) end
  if verb == REPLACE_HEADER then
    -- A header of the same length is written in place, so the payload reaches neither the log nor the replicas again.
    if unfinished and completed == 0 and sub(old, 27, 28) == sub(body, 10, 11) then
      call('SETRANGE', key, '9', deadline.bytes .. body)
      return WRITTEN
    end
    body = body .. call('GETRANGE', key, 28 + decode('>I2', old, 27), '-1')
  end
  if verb == REPLACE_UPLOADED then
    call('SETRANGE', body, '0', '\1' .. createdAt .. deadline.bytes)
    call('RENAME', body, key)
    if unfinished then call('PERSIST', key) else call('PEXPIREAT', key, deadline.text) end
  elseif unfinished then
    call('SET', key, '\1' .. createdAt .. deadline.bytes .. body)
  else
    call('SET', key, '\1' .. createdAt .. deadline.bytes .. body, 'PXAT', deadline.text)
  end
  return WRITTEN
end

-- Leaves out most of the payload. The command gives the deadline under which the index listed the record: if the
-- record was evicted or deleted by hand, that member would otherwise stay for ever.
local function list(key, expected)
  local head = try('GETRANGE', key, 0, MAX_HEAD - 1)
  local found = answer(head ~= '' and head)
  if found == NOTHING or (found ~= UNREADABLE and not (isUnfinished(found) and sub(found, 10, 17) == expected)) then
    removeFromIndex(expected, key)
  end
  return found
end
