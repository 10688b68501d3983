package dev.semel.servlet;

class JettyContractTest extends FilterContract {
    JettyContractTest() {
        super(Container.JETTY);
    }
}
