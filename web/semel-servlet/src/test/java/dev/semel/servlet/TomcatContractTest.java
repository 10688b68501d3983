package dev.semel.servlet;

class TomcatContractTest extends FilterContract {
    TomcatContractTest() {
        super(Container.TOMCAT);
    }
}
