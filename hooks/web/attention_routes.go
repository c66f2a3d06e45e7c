package web

func (s *Site) attentionRoutes() []route {
	return []route{
		{post, "/events/{id}/notes", support, s.addNote},
		{post, "/events/{id}/handle", support, s.markHandled},
		{post, "/events/{id}/reopen", support, s.reopen},
		{get, "/events/{id}/notes/{note}/delete", support, s.confirmDeleteNote},
		{post, "/events/{id}/notes/{note}/delete", support, s.deleteNote},
		{get, "/attention/handle", support, s.confirmHandleAll},
		{post, "/attention/handle", support, s.handleAll},

		{get, "/expectations", admin, s.expectationList},
		{get, "/expectations/new", admin, s.newExpectation},
		{post, "/expectations", admin, s.createExpectation},
		{get, "/expectations/{id}/edit", admin, s.editExpectation},
		{post, "/expectations/{id}", admin, s.updateExpectation},
		{get, "/expectations/{id}/delete", admin, s.confirmDeleteExpectation},
		{post, "/expectations/{id}/delete", admin, s.deleteExpectation},
		{get, "/problems", admin, s.problemTypes},
		{post, "/problems/{id}", admin, s.saveProblemTypes},
		{get, "/digest", admin, s.digestPage},
		{post, "/digest", admin, s.saveDigest},
		{post, "/digest/send", admin, s.sendDigest},
	}
}
