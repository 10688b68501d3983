-- Runs a batch of record commands from one shard. Redis runs nothing else meanwhile, so each is atomic.
--
-- KEYS[1]  the shard's index of unfinished records: members are deadline .. id, so they sort as bytes
-- ARGV[1]  the time at which the caller gives up
-- KEYS[i], ARGV[i]  a record and its command
--
-- command = verb(1) term(8) quoted(8) body
-- record  = format(1) createdAt(8) deadline(8) body
-- body    = completed(1) stamp(8) headerLength(2) header payload
--
-- Replies with the time and one answer a command: a record, or one of the numbers below. It stops early when the reply
-- has grown large, and the caller sends the rest again. Stamps stay strings, because a Lua number has only 53 bits.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if now >= tonumber(ARGV[1]) then return {now} end

local NOTHING, WRITTEN, FULL, UNREADABLE = 0, 1, 2, 3
local CLAIM, REPLACE, REMOVE, READ, LIST = 1, 2, 3, 4, 5
local SMALL_COMMAND, LARGE_REPLY, LONGEST_HEAD = 6144, 1048576, 4124
local call, try = redis.call, redis.pcall
local sub, byte, pack, unpack = string.sub, string.byte, struct.pack, struct.unpack
local index, idStart = KEYS[1], #KEYS[1] + 2

-- Redis judges a script by its first write, so make one that changes nothing. A replica or a failing disk stops us
-- here. A full server refuses it too, but lets everything through after a removal: that is how records that are
-- already claimed can still end.
local probe = try('ZADD', index, 'XX', 0, '')
local full = type(probe) == 'table'
if full then
  if not string.find(probe.err, 'OOM') then return probe end
  call('ZREM', index, '')
end

local function isReadable(record)
  return type(record) == 'string' and #record >= 28 and byte(record) == 1
end

local function isUnfinished(record)
  return byte(record, 18) == 0
end

local function isLive(record)
  return isUnfinished(record) or unpack('>i8', record, 10) > now
end

local function member(key, record)
  return sub(record, 10, 17) .. sub(key, idStart)
end

local function claim(key, command)
  local old = try('GET', key)
  if old and not isReadable(old) then return UNREADABLE end
  if old and isLive(old) then
    if sub(old, 18, 26) ~= sub(command, 18, 26) then return old end
    -- The same claim again. Writing it anew makes a following WAIT cover it.
    call('SET', key, old)
    return WRITTEN
  end
  if full then return FULL end
  local record = pack('>Bi8i8', 1, now, now + unpack('>i8', command, 2)) .. sub(command, 18)
  call('ZADD', index, '0', member(key, record))
  call('SET', key, record)
  return WRITTEN
end

local function change(key, command, verb)
  local old = try('GET', key)
  if not old then return NOTHING end
  if not isReadable(old) then return UNREADABLE end
  if not isUnfinished(old) or sub(old, 19, 26) ~= sub(command, 10, 17) then return NOTHING end
  if full and #command > SMALL_COMMAND then return FULL end
  call('ZREM', index, member(key, old))
  if verb == REMOVE then
    call('DEL', key)
    return WRITTEN
  end
  local term = unpack('>i8', command, 2)
  local deadline = term < 0 and unpack('>i8', old, 10) or now + term
  local record = sub(old, 1, 9) .. pack('>i8', deadline) .. sub(command, 18)
  if isUnfinished(record) then
    call('ZADD', index, '0', member(key, record))
    call('SET', key, record)
  else
    call('SET', key, record, 'PXAT', string.format('%d', deadline))
  end
  return WRITTEN
end

local function answer(record)
  if not record then return NOTHING end
  if not isReadable(record) then return UNREADABLE end
  return isLive(record) and record or NOTHING
end

-- Leaves out most of the payload. The command quotes the deadline under which the index listed the record: if the
-- record was evicted or deleted by hand, that member would otherwise stay for ever.
local function list(key, command)
  local head = try('GETRANGE', key, 0, LONGEST_HEAD - 1)
  local found = answer(head ~= '' and head)
  local quoted = sub(command, 10, 17)
  if found == NOTHING or (found ~= UNREADABLE and not (isUnfinished(found) and sub(found, 10, 17) == quoted)) then
    call('ZREM', index, quoted .. sub(key, idStart))
  end
  return found
end

local reply, size = {now}, 0
for i = 2, #KEYS do
  local key, command = KEYS[i], ARGV[i]
  local verb, result = byte(command), nil
  if verb == CLAIM then result = claim(key, command)
  elseif verb == REPLACE or verb == REMOVE then result = change(key, command, verb)
  elseif verb == READ then result = answer(try('GET', key))
  elseif verb == LIST then result = list(key, command)
  end
  reply[i] = result
  if type(result) == 'string' then size = size + #result end
  if size > LARGE_REPLY then break end
end
return reply
