from classifiers.thread import Comment, Thread


def thread(body, *comments, title="Trouble", repo="acme/widgets"):
    """By "ada". A comment is (author, text)."""
    posts = tuple(Comment(text, author) for author, text in comments)
    return Thread(repo, 50, title, body, "ada", posts)
