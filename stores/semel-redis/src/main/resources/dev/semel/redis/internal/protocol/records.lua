-- Runs a batch of record commands from one shard. Redis runs nothing else meanwhile, so each is atomic.
--
-- KEYS[1]  the shard's index of unfinished records: members are deadline .. id, so they sort as bytes
-- ARGV[1]  the time at which the caller gives up
-- ARGV[2]  the commands, joined
-- KEYS[i], ARGV[i + 1]  the record that a command is about, and the body that it writes, if any
-- ARGV[#ARGV]  how many replicas the caller will wait for
--
-- command = verb(1) term(8) quoted(8)
-- record  = format(1) createdAt(8) deadline(8) body
-- body    = completed(1) stamp(8) headerLength(2) header payload
--
-- Replies with the time and one answer a command: a record, or one of the numbers below. It stops early when the reply
-- has grown large, and the caller sends the rest again. Stamps stay strings, because a Lua number has only 53 bits.
--
-- Every call and every new string here is time that the whole server waits, so the usual case comes first and is short.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if now >= tonumber(ARGV[1]) then return {now} end

local NOTHING, WRITTEN, FULL, UNREADABLE = 0, 1, 2, 3
local CLAIM, COMPLETE, REPLACE, REMOVE, READ, LIST = 1, 2, 3, 4, 5, 6
local SMALL_BODY, LARGE_REPLY, LONGEST_HEAD = 6144, 1048576, 4124
local call, try = redis.call, redis.pcall
local sub, byte, encode, decode, type = string.sub, string.byte, struct.pack, struct.unpack, type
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

-- Whether each member that this batch touched belongs in the index. Two calls at the end apply them all.
local indexed = {}

-- The commands of a batch have few different terms, so each is worked out once.
local deadlines = setmetatable({}, {__index = function(known, term)
  known[term] = {bytes = encode('>i8', now + term), text = string.format('%d', now + term)}
  return known[term]
end})
local newRecord = encode('>Bi8', 1, now)

local function isUnfinished(record)
  return byte(record, 18) == 0
end

local function answer(record)
  if not record then return NOTHING end
  if type(record) ~= 'string' or #record < 28 or byte(record) ~= 1 then return UNREADABLE end
  return (isUnfinished(record) or decode('>i8', record, 10) > now) and record or NOTHING
end

local function claim(key, term, body)
  local deadline = deadlines[term].bytes
  local record = newRecord .. deadline .. body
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
  indexed[deadline .. sub(key, idStart)] = true
  return WRITTEN
end

local function change(key, verb, term, quoted, body)
  local old = try('GET', key)
  if not old then return NOTHING end
  -- An error is a table, whose length is 0.
  if #old < 28 then return UNREADABLE end
  local format, createdAt, oldDeadline, completed, stamp = decode('c1c8c8c1c8', old)
  if format ~= '\1' then return UNREADABLE end
  if completed ~= '\0' or stamp ~= quoted then return NOTHING end
  if full and #body > SMALL_BODY then return FULL end
  local id = sub(key, idStart)
  indexed[oldDeadline .. id] = false
  if verb == COMPLETE then
    local deadline = deadlines[term]
    call('SET', key, format .. createdAt .. deadline.bytes .. body, 'PXAT', deadline.text)
  elseif verb == REMOVE then
    call('DEL', key)
  else
    local deadline = term < 0 and oldDeadline or deadlines[term].bytes
    call('SET', key, format .. createdAt .. deadline .. body)
    indexed[deadline .. id] = true
  end
  return WRITTEN
end

-- Leaves out most of the payload. The command quotes the deadline under which the index listed the record: if the
-- record was evicted or deleted by hand, that member would otherwise stay for ever.
local function list(key, quoted)
  local head = try('GETRANGE', key, 0, LONGEST_HEAD - 1)
  local found = answer(head ~= '' and head)
  if found == NOTHING or (found ~= UNREADABLE and not (isUnfinished(found) and sub(found, 10, 17) == quoted)) then
    indexed[quoted .. sub(key, idStart)] = false
  end
  return found
end

-- WAIT covers only what precedes this connection's last write. Two that cancel out make it cover all that is read here.
if ARGV[#ARGV] ~= '0' then
  call('ZADD', index, 0, '')
  call('ZREM', index, '')
end

local keys, bodies, commands, reply, size = KEYS, ARGV, ARGV[2], {now}, 0
for i = 2, #keys do
  local key, result = keys[i], nil
  local verb, term, quoted = decode('>Bi8c8', commands, 1 + 17 * (i - 2))
  if verb == CLAIM then result = claim(key, term, bodies[i + 1])
  elseif verb <= REMOVE then result = change(key, verb, term, quoted, bodies[i + 1])
  elseif verb == READ then result = answer(try('GET', key))
  elseif verb == LIST then result = list(key, quoted)
  end
  reply[i] = result
  if result ~= WRITTEN and type(result) == 'string' then
    size = size + #result
    if size > LARGE_REPLY then break end
  end
end

local additions, added, removals, removed = {}, 0, {}, 0
for member, belongs in pairs(indexed) do
  if belongs then
    added = added + 2
    additions[added - 1], additions[added] = '0', member
  else
    removed = removed + 1
    removals[removed] = member
  end
end
if added > 0 then call('ZADD', index, unpack(additions)) end
if removed > 0 then call('ZREM', index, unpack(removals)) end
return reply
