//! Extension functions that our exports can't reach, so that the lookup must give the driver's own.

use crate::support::Sandbox;

#[test]
fn platforms_that_share_a_table_keep_the_functions_that_they_give_only_by_name() {
    const BY_NAME: &str = "kind=icd2 empty=clGetGLObjectInfo extension=clGetGLObjectInfo";
    let sandbox = Sandbox::new();
    let first = sandbox.driver("a", &format!("id=1 {BY_NAME}"));
    let found = || sandbox.probe("found:clGetGLObjectInfo:0").lines();
    assert_eq!(found(), ["loader's"]);
    sandbox.driver("b", &format!("id=2 {BY_NAME} table_of={}", first.display()));
    assert_eq!(found(), ["driver's"]);
    let run = sandbox.probe("extension:clGetGLObjectInfo:0 extension:clGetGLObjectInfo:1");
    assert_eq!(run.lines(), ["1", "2"]);
}
