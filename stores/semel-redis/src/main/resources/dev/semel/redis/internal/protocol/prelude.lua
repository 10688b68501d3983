-- The start of every script. ARGV[1] is the time at which the caller gives up: a script that arrives later does nothing.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if now >= tonumber(ARGV[1]) then return {now} end

local NOTHING, WRITTEN, FULL, UNREADABLE = 0, 1, 2, 3
