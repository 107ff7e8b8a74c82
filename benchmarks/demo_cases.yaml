# Cases for the demo's tools. They are model-labelled: a model wrote both the prompts and the expected calls.
- {prompt: "Show me issue 2.", tool: get_issue, arguments: {issue_number: 2}}
- {prompt: "Who is assigned to #3?", tool: get_issue, arguments: {issue_number: 3}}
- {prompt: "Is issue 1 still open?", tool: get_issue, arguments: {issue_number: 1}}
- {prompt: "Read the comments on issue 1.", tool: get_comments, arguments: {issue_number: 1}}
- {prompt: "What have people said about #3?", tool: get_comments, arguments: {issue_number: 3}}
- {prompt: "Has anyone replied in the discussion of issue 2?", tool: get_comments, arguments: {issue_number: 2}}
- {prompt: "List all the issues.", tool: list_issues}
- {prompt: "Which issues are closed?", tool: list_issues, arguments: {state: closed}}
- {prompt: "How many issues are open?", tool: list_issues, arguments: {state: open}}
- {prompt: "Find everything tagged ui.", tool: list_issues, arguments: {label: ui}}
- {prompt: "Are there any open bugs?", tool: list_issues, arguments: {state: open, label: bug}}
- {prompt: "Give me just the five oldest issues.", tool: list_issues, arguments: {per_page: 5}}
- {prompt: "Open an issue titled 'Export is slow'.", tool: create_issue, arguments: {title: Export is slow}}
- prompt: "File 'Login fails' with high priority."
  tool: create_issue
  arguments: {title: Login fails, priority: high}
- prompt: "Make a ticket called 'Update the logo', and give it to maria."
  tool: create_issue
  arguments: {title: Update the logo, assignee: maria}
- prompt: "Close issue 1. Commit 9fceb02 fixed it."
  tool: close_issue
  arguments: {issue_number: 1, resolution: {kind: fixed, commit: 9fceb02}}
- prompt: "Issue 3 is a duplicate of issue 2, so close it."
  tool: close_issue
  arguments: {issue_number: 3, resolution: {kind: duplicate, duplicate_of: 2}}
- {prompt: "Draw a chart of the labels.", tool: chart_labels}
- {prompt: "I want a picture of how the issues split by label.", tool: chart_labels}
- {prompt: "Rebuild the search index.", tool: rebuild_index}
- {prompt: "Search results are stale. Reindex, and take 5 seconds.", tool: rebuild_index, arguments: {seconds: 5}}
- {prompt: "Thanks, that is all for today.", tool: null}
- {prompt: "What is 17 times 3?", tool: null}
- {prompt: "In general, what makes a good bug report?", tool: null}
