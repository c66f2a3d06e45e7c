package web

func (s *Site) sourceRoutes() []route {
	return []route{
		{get, "/sources", admin, s.sourceList},
		{get, "/sources/new", admin, s.newSource},
		{post, "/sources", admin, s.createSource},
		{get, "/sources/{id}", admin, s.source},
		{get, "/sources/{id}/example", admin, s.sourceExample},
		{get, "/sources/{id}/edit", admin, s.editSource},
		{post, "/sources/{id}", admin, s.updateSource},
		{post, "/sources/{id}/secret", admin, s.rotateSecret},
		{get, "/sources/{id}/retire", admin, s.confirmRetire},
		{post, "/sources/{id}/retire", admin, s.retireSecret},
		{get, "/sources/{id}/archive", admin, s.confirmArchive},
		{post, "/sources/{id}/archive", admin, s.archiveSource},
		{post, "/sources/{id}/restore", admin, s.restoreSource},
		{get, "/sources/{id}/delete", admin, s.confirmDeleteSource},
		{post, "/sources/{id}/delete", admin, s.deleteSource},

		{get, "/sources/{id}/held", admin, s.heldList},
		{post, "/sources/{id}/held/check", admin, s.checkAllHeld},
		{get, "/sources/{id}/held/delete", admin, s.confirmDeleteAllHeld},
		{post, "/sources/{id}/held/delete", admin, s.deleteAllHeld},
		{get, "/sources/{id}/held/{held}", admin, s.heldRequest},
		{post, "/sources/{id}/held/{held}/check", admin, s.checkHeld},
		{get, "/sources/{id}/held/{held}/delete", admin, s.confirmDeleteHeld},
		{post, "/sources/{id}/held/{held}/delete", admin, s.deleteHeld},

		{get, "/sources/{id}/setup", admin, s.setup},
		{post, "/sources/{id}/setup", admin, s.saveSetup},
		{get, "/sources/{id}/setup/paste", admin, s.pastePage},
		{post, "/sources/{id}/setup/paste", admin, s.paste},
		{post, "/sources/{id}/setup/forget", admin, s.forgetPasted},
	}
}
