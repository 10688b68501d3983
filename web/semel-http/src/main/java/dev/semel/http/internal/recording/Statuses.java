package dev.semel.http.internal.recording;

/** What a status means whatever the settings are, for the gateway, the filter, the client and the checker. */
public final class Statuses {
    private Statuses() {}

    /**
     * Whether the status says that someone stopped waiting, while the handler may have run on. Frameworks answer 408
     * for their handler timeouts, proxies 499 for a cancelled call, and CDNs use the unassigned 5xx codes, such as 524,
     * for a service that failed them. Semel's own {@code request-timeout} is known by its problem type instead.
     */
    public static boolean isAmbiguous(int status) {
        return status == 408 || status == 499 || (status >= 512 && status <= 599);
    }
}
