"""What people read: the formgrader's notebook, each student's feedback and the class report."""
