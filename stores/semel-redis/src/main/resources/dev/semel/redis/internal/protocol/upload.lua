-- Overwrites one record with a large body, which a plain SET has uploaded just before. Lua would copy and hash every
-- byte of an argument while the whole server waits, so this only renames the upload. The check and the rename are atomic.
--
-- KEYS[2]  the record
-- KEYS[3]  the upload: room for the record's format and times, and the body. It expires by itself.
-- ARGV     the time at which the caller gives up, the command
--
-- If the upload is missing, the reply has only the time, as for a script that came too late.
local verb, term, high, low = decode('>Bi8i4i4', ARGV[2])
local result = change(KEYS[2], verb, term, high, low, KEYS[3])
updateIndex()
call('DEL', KEYS[3])
return {now, result}
