package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one server tells about itself, by {@code INFO} and {@code CONFIG GET}. A map is empty if its command is forbidden. */
public record ServerSettings(Map<String, String> info, Map<String, String> config) {
    private static final Pattern REPLICA = Pattern.compile("ip=([^,]*),port=(\\d+),state=online,.*?lag=(-?\\d+).*");

    private static final Request GET_CONFIG = Request.of(CommandType.CONFIG, "GET", "*append*", "maxmemory-policy");

    /** A replica reports to its primary every second. */
    private static final int MAX_LAG_SECONDS = 3;

    /** A replica that has copied its primary and is connected to it. */
    record Replica(Address address, boolean responsive) {}

    public static CompletableFuture<ServerSettings> read(Function<Request, CompletableFuture<Reply>> server) {
        var info = server.apply(Request.of(CommandType.INFO)).thenApply(ServerSettings::fields);
        var config = server.apply(GET_CONFIG).thenApply(Reply::pairs);
        return Failures.unlessForbidden(info, Map.of())
                .thenCombine(Failures.unlessForbidden(config, Map.of()), ServerSettings::new);
    }

    public boolean isReplica() {
        return "slave".equals(info.get("role"));
    }

    public boolean isInCluster() {
        return "1".equals(info.get("cluster_enabled"));
    }

    /** Returns whether this is a replica of that server. One that is still copying it has its append-only file off. */
    boolean follows(ServerSettings primary) {
        String history = primary.info.get("master_replid");
        return "up".equals(info.get("master_link_status"))
                && (history == null || history.equals(info.get("master_replid")));
    }

    /** A cluster ignores the priority. */
    boolean refusesPromotion() {
        return !isInCluster() && "0".equals(info.get("slave_priority"));
    }

    /** Returns whether this server was a replica of that one, and has taken its place. */
    boolean wasPromotedFrom(ServerSettings earlier) {
        String history = info.get("master_replid2");
        return history != null && history.equals(earlier.info.get("master_replid"));
    }

    /** Leaves out tools that read the replication stream, which listen on no port. */
    List<Replica> replicas(Address self) {
        return info.entrySet().stream()
                .filter(field -> field.getKey().startsWith("slave"))
                .map(field -> REPLICA.matcher(field.getValue()))
                .filter(Matcher::matches)
                .map(replica -> new Replica(
                        self.peer(replica.group(1), Integer.parseInt(replica.group(2))),
                        Long.parseLong(replica.group(3)) <= MAX_LAG_SECONDS))
                .filter(replica -> replica.address().port() != 0)
                .toList();
    }

    /** Returns how the server could lose a record and what to do, as text that follows the server's name. */
    Optional<String> lossRisk(DurabilityOptions options) {
        String policy = info.getOrDefault("maxmemory_policy", config.get("maxmemory-policy"));
        String appendOnly = info.containsKey("aof_enabled")
                ? ("1".equals(info.get("aof_enabled")) ? "yes" : "no")
                : config.get("appendonly");
        String sync = config.get("appendfsync");
        if (!options.allowEviction() && differs(policy, "noeviction")) {
            return Optional.of("has maxmemory-policy " + policy + ", so it may drop a record and let a retry run"
                    + " twice. Set maxmemory-policy noeviction, or accept the risk with " + setting("allow-eviction"));
        }
        if (differs(appendOnly, "yes")) {
            return lossy("appendonly no, so a restart forgets records", "appendonly yes and appendfsync always");
        }
        if (differs(sync, "always")) {
            return lossy("appendfsync " + sync + ", so a crash forgets the latest records", "appendfsync always");
        }
        if (differs(config.get("no-appendfsync-on-rewrite"), "no")) {
            return lossy(
                    "no-appendfsync-on-rewrite yes, so a crash during a rewrite forgets records",
                    "no-appendfsync-on-rewrite no");
        }
        if (!options.assumeDurable() && (info.isEmpty() || policy == null || sync == null)) {
            return Optional.of("hides its settings, so Semel cannot see that it keeps records. Grant the user +info"
                    + " +config|get. If you cannot, but know that it has appendonly yes, appendfsync always and"
                    + " maxmemory-policy noeviction, say so with " + setting("assume-durable")
                    + " If it has not, accept the risk with allow-loss.");
        }
        return Optional.empty();
    }

    private static Optional<String> lossy(String fault, String remedy) {
        return Optional.of("has " + fault + ", and their retries run again. Set " + remedy
                + ", or accept the risk with " + setting("allow-loss"));
    }

    private static String setting(String name) {
        return name + " (?" + name + "=true in the URL, or the builder method or Spring property of that name).";
    }

    private static boolean differs(@Nullable String seen, String wanted) {
        return seen != null && !seen.equals(wanted);
    }

    private static Map<String, String> fields(Reply info) {
        return info.text(0)
                .lines()
                .map(line -> line.split(":", 2))
                .filter(field -> field.length == 2)
                .collect(Collectors.toMap(field -> field[0], field -> field[1], (first, last) -> last));
    }
}
