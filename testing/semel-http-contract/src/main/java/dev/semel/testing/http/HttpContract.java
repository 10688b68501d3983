package dev.semel.testing.http;

import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import org.junit.jupiter.api.Nested;

/**
 * The JUnit tests that every adapter of Semel's HTTP rules must pass, be it a proxy or a filter. Extend it, and say how
 * to put a handler behind yours:
 *
 * <pre>{@code
 * class AcmeProxyTest extends HttpContract {
 *     protected Deployment deploy(Setup setup, Handler handler) throws Exception {
 *         HandlerServer upstream = HandlerServer.start(handler);
 *         AcmeProxy proxy = AcmeProxy.start(setup, upstream.url());
 *         return Deployment.at(proxy.url(), proxy, upstream);
 *     }
 * }
 * }</pre>
 */
public abstract class HttpContract {

    /** For JUnit, which makes an instance for each test. */
    protected HttpContract() {}

    /** Serves every path with this handler, behind Semel as the setup says. Each test calls it once. */
    protected abstract Deployment deploy(Setup setup, Handler handler) throws Exception;

    /** Opens an empty store for one test, which closes it. The default is in memory. */
    protected Store openStore() throws Exception {
        return MemoryStore.create();
    }

    @Nested
    class Keys extends KeyCases {
        Keys() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Callers extends CallerCases {
        Callers() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Fingerprints extends FingerprintCases {
        Fingerprints() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Replays extends ReplayCases {
        Replays() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Redirects extends RedirectCases {
        Redirects() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Statuses extends StatusCases {
        Statuses() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Cancels extends CancelCases {
        Cancels() {
            super(HttpContract.this);
        }
    }

    @Nested
    class Faults extends FaultCases {
        Faults() {
            super(HttpContract.this);
        }
    }
}
